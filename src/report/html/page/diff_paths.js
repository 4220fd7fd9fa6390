// Both sides' call paths: changes with callees, and the differential flame graph.

import { Branch } from "./branch.js";
import { byId, whenChanged } from "./dom.js";
import { showFlame } from "./flame.js";
import { matchingRows } from "./function_table.js";
import { percentText, signed } from "./numbers.js";
import { Stacks } from "./stacks.js";

/** @typedef {import("./diff_data.js").Compared} Compared */

/**
 * New less base, and 0 where they differ only by rounding.
 * @param {number} base
 * @param {number} now
 */
function changeBetween(base, now) {
  return Math.abs(now - base) > 1e-7 * base ? now - base : 0;
}

export class SidePaths {
  /** @param {import("./diff_data.js").DiffData} data */
  constructor(data) {
    const { kind, weight } = data.cells;
    this.data = data;
    this.stacks = new Stacks(data, data.functions);
    /** Of the base and the new side, as means per trial. */
    this.weights = [0, 1].map((side) => {
      const trials = data.trials.filter((trial) => trial.side === side && trial.time.length);
      return this.stacks.weigh(
        weight.map((sum, i) => (kind[i] === side ? sum / trials.length : 0)),
      );
    });
    this.totals = this.weights.map((weights) => this.stacks.byOwner(weights).total);
    this.isKnown = !data.lacksCallers && this.weights.every(({ total }) => total[0] > 0);
    /** Goes before a figure with callees. */
    this.mark = data.isEstimate || this.stacks.hasGaps ? "~" : "";
  }

  /** @param {number} owner */
  hasTime(owner) {
    return this.isKnown && this.totals.some((totals) => totals[owner] > 0);
  }

  /** @param {number} owner */
  changeOf(owner) {
    return changeBetween(this.totals[0][owner], this.totals[1][owner]);
  }

  /**
   * With the largest change first.
   * @param {number} near
   * @param {"callers" | "callees"} side
   */
  neighbours(near, side) {
    const [before, after] = this.weights.map((own) => this.stacks.neighbours(near, side, own));
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((owner) => owner !== near)
      .map((owner) => ({ owner, base: before.get(owner) ?? 0, now: after.get(owner) ?? 0 }))
      .sort((a, b) => Math.abs(b.now - b.base) - Math.abs(a.now - a.base));
  }
}

/**
 * @param {SidePaths} paths
 * @param {import("./diff_data.js").Measure} measure
 * @param {object} page
 * @param {import("./state.js").State} page.state
 * @param {() => Compared | undefined} page.chosen
 * @param {(row: Compared) => string[]} page.places
 */
export function showDiffFlame(paths, { text }, { state, chosen, places }) {
  const { stacks, weights, data, mark } = paths;
  const picker = /** @type {HTMLSelectElement} */ (byId("widths"));
  picker.addEventListener("change", () => state.go({ widths: picker.value }));
  byId("flame-estimated").hidden = !mark;
  /** @type {Branch} */
  let root;
  const plant = whenChanged((/** @type {boolean} */ isBase, /** @type {boolean} */ isInverted) => {
    picker.value = isBase ? "base" : "";
    const [own, other] = isBase ? weights : [...weights].reverse();
    root = Branch.root({ stacks, weights: own, isInverted, other });
  });
  const sidesOf = (/** @type {Branch} */ { total, otherTotal }) =>
    picker.value ? [total, otherTotal] : [otherTotal, total];
  return showFlame({
    state,
    root: () => {
      plant(state.get("widths") === "base", Boolean(state.get("invert")));
      return root;
    },
    chosen: () => (state.get("function") ? (chosen()?.index ?? -1) : -1),
    matches: (search) => matchingRows(data.functions, search, places).map(({ index }) => index),
    colour: (branch) => {
      const [base, now] = sidesOf(branch);
      const shade = Math.min((1.5 * Math.abs(now - base)) / Math.max(base, now), 1);
      return { tone: now > base ? "more" : "less", shade };
    },
    figures: (branch) => {
      const [base, now] = sidesOf(branch);
      const change = changeBetween(base, now);
      const growth = base ? `, ${signed(change / base, percentText)}` : "";
      return `${mark}${text(base)} → ${text(now)} (${signed(change, text)}${growth})`;
    },
  });
}
