// The data that html.c writes, and the look-ups that the views share. Times are in the metric's
// unit, and `fn`, `file`, `module` and `process` are indexes.

import { Branch, LIST_SEPARATOR } from "./branch.js";
import { chosenFinder, functionNamed } from "./function_table.js";
import { makeLanes } from "./lanes.js";
import { countText, percentText, timeFormat } from "./numbers.js";
import { Selection, SELECTION_KEYS, stepText } from "./selection.js";
import { Stacks } from "./stacks.js";

/** @typedef {OwnData & import("./stacks.js").PathData} ProfileData */

/**
 * @typedef {object} OwnData Its figures are of the whole profile, in the first metric.
 * @property {number} overhead The profiler's own time, which the total leaves out.
 * @property {number | null} samples
 * @property {true} [hasSamples] The cells are samples, and not an estimate from calls.
 * @property {true} [hasStacks]
 * @property {true} [isMeasured] Time in callees comes from stacks or calls' costs, not from counts.
 * @property {true} [hasTotals] A profile that does not say who called whom has none.
 * @property {true} [hasLostCalls] Counts are lower bounds.
 * @property {Module[]} modules
 * @property {Fn[]} functions With the most self time first.
 * @property {number} listed The functions after so many are listed only while they have time.
 * @property {number[]} edges Four numbers each: caller, callee, calls and time. With samples, only
 *   those that were counted.
 * @property {Clock[]} clocks
 * @property {Metric[]} metrics
 * @property {{process: number, thread: string | null}[]} tracks
 * @property {Slices} [slices] Absent if the samples have no times.
 * @property {true} [lostTimes] They had, but were too many to keep apart.
 * @property {Line[]} lines
 * @property {Instruction[][]} code Of the first functions.
 * @property {SourceFile[]} files
 * @property {string[]} processes
 * @property {number[]} [bystanders] Processes such as a launcher, which never share the work.
 * @property {Heat} [heat] Absent if the samples give it.
 * @property {number[]} [activitySteps] For that, those of src/model/activity.h, function after
 *   function. Absent if none is a run-time's.
 * @property {import("./shell.js").Diagnostic[]} diagnostics
 */

/**
 * @typedef {object} Module
 * @property {string} name
 * @property {string | null} arch
 * @property {string | null} buildId
 * @property {true} [isProgram]
 * @property {true} [isMain] It names the profile.
 */

/**
 * @typedef {object} Fn
 * @property {string} label Short, and no other function's.
 * @property {string} name
 * @property {number} module
 * @property {number | null} file
 * @property {number} line 0 if unknown.
 * @property {number} index Set by the page.
 * @property {number} self The page keeps this and `total` up to date with the selection.
 * @property {number} total
 * @property {number} error Of `self`, from sampling.
 * @property {number | null} calls From other functions; null if they were not counted.
 * @property {number} selfCalls
 * @property {number | null} cycle The same for all members of a cycle.
 * @property {true} [isLeftOut] The options left its own time out, so `self` is 0.
 * @property {true} [hasLostTime] A counter in it filled up, so `self` is a lower bound.
 * @property {true} [hasLines] Otherwise its lines were left out for size.
 */

/**
 * @typedef {object} Clock
 * @property {number} worth Of 1 in a cell's weight.
 * @property {number} [rate] Samples per unit, if they are even.
 * @property {true} [isWall] It is a part of wall time.
 * @property {true} [isRunning]
 */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {number} rate Samples per unit.
 * @property {number} decimals
 * @property {number[]} clocks Those that it adds up.
 * @property {true} [isExact]
 * @property {true} [lacksCounts]
 */

/** @typedef {{start: number, step: number, end: number, count: number}} Slices In milliseconds. */

/**
 * @typedef {object} Line One function's figures for one source line.
 * @property {number} fn
 * @property {number} file
 * @property {number} line
 * @property {number} own
 * @property {number} inlined
 * @property {number} callees
 * @property {number} calls
 */

/**
 * @typedef {object} Instruction
 * @property {number} index In its function. Those far from any sample are left out.
 * @property {string} address
 * @property {string} text
 * @property {number | null} file
 * @property {number} line 0 if it has none.
 * @property {number} self
 * @property {true} [sharesBin] A histogram cannot tell it from the one before.
 */

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string} name
 * @property {"embedded" | "missing" | "changed" | "unproven" | "omitted" | "withheld"} state
 * @property {true} [isSystem]
 * @property {{first: number, lines: string[]}[]} [excerpts]
 */

/**
 * @typedef {object} HeatRow
 * @property {number | null} fn Null for all functions together.
 * @property {number[]} times By process.
 * @property {boolean} [isRuntime] It has no own work, so its spread says nothing of the load.
 */

/**
 * @typedef {object} Heat
 * @property {HeatRow[]} rows
 * @property {boolean} [isParallel] The rows that are no run-time's hold only own work.
 */

/** @typedef {{owner: number, calls: number, time: number}} Neighbour */

export class Profile {
  /** @type {Fn[]} Those to list, with the most self time first. */
  rows = [];
  /** Whether the figures are the ones that the page was made with. */
  isWhole = true;
  hasCalls = false;
  /** These go before a figure that is not exact: a function's own time, */
  selfMark = "";
  /** its total, */
  totalMark = "";
  /** what it spent for one caller or callee, */
  callMark = "";
  /** and a frame's time. */
  pathMark = "";
  timeText = (/** @type {number} */ time) => this.#format(time);
  selfText = (/** @type {Fn} */ fn) => (fn.hasLostTime ? "≥" : "") + this.timeText(fn.self);
  callsText = (/** @type {number} */ calls) =>
    (this.data.hasLostCalls ? "≥" : "") + countText(calls);

  #format = timeFormat("", 0);
  /** @type {Branch | undefined} */
  #root;
  #given;
  #clockSums;
  #find;

  /**
   * @param {ProfileData} data
   * @param {import("./state.js").State} state
   */
  constructor(data, state) {
    this.data = data;
    this.state = state;
    data.functions.forEach((fn, i) => (fn.index = i));
    this.#given = {
      self: Float64Array.from(data.functions, ({ self }) => self),
      total: Float64Array.from(data.functions, ({ total }) => total),
    };
    this.#clockSums = data.clocks.map(() => 0);
    data.cells.kind.forEach((kind, i) => (this.#clockSums[kind] += data.cells.weight[i]));
    this.#find = chosenFinder(state, data.functions);
    this.countsCalls = data.functions.some((fn) => fn.calls || fn.selfCalls);
    this.stacks = new Stacks(data, data.functions);
    this.lanes = makeLanes(data);
    /** @type {Selection} A new object whenever the figures change. */
    this.selection = new Selection(this);
    this.#takeSelection();
    const wanted = () => JSON.stringify(SELECTION_KEYS.map((key) => state.get(key)));
    let current = wanted();
    state.watch(() => {
      if (current === wanted()) return;
      current = wanted();
      this.selection = new Selection(this, this.selection);
      this.#takeSelection();
    });
  }

  #takeSelection() {
    const { functions, metrics, listed, hasSamples, isMeasured } = this.data;
    const { metric, isCut, steps, omitted, weights } = this.selection;
    this.isWhole = !isCut && metric === metrics[0];
    this.hasCalls = this.countsCalls && !isCut;
    this.#format = timeFormat(metric.unit, metric.decimals);
    this.#root = undefined;
    const bound = hasSamples && omitted ? "≥" : "";
    this.selfMark = steps.length && (omitted || !hasSamples) ? "~" : "";
    this.callMark = this.selfMark || (isMeasured ? bound : "~");
    this.totalMark = this.isWhole && isMeasured ? "" : this.callMark;
    this.pathMark = this.selfMark || (hasSamples ? bound : "~");

    const { self, total } = this.isWhole ? this.#given : this.stacks.byOwner(weights);
    for (const fn of functions) [fn.self, fn.total] = [self[fn.index], total[fn.index]];
    this.rows = this.isWhole
      ? functions.slice(0, listed)
      : functions
          .filter((fn) => fn.total > 0 || (this.hasCalls && (fn.calls || fn.selfCalls)))
          .sort((a, b) => Math.fround(b.self) - Math.fround(a.self) || b.total - a.total);
  }

  /** The call tree of the selection, the way up that the URL asks for. */
  root() {
    const isInverted = Boolean(this.state.get("invert"));
    if (this.#root?.tree.isInverted !== isInverted) {
      const { weights } = this.selection;
      this.#root = Branch.root({ stacks: this.stacks, weights, isInverted });
    }
    return this.#root;
  }

  /** @param {Metric} metric */
  wholeAmount({ clocks }) {
    return clocks.reduce((sum, i) => sum + this.#clockSums[i] * this.data.clocks[i].worth, 0);
  }

  /** Null if it is unknown. */
  sampleCount() {
    const { metric, samples } = this.selection;
    if (this.isWhole) return this.data.samples;
    return this.data.hasSamples && !metric.isExact && !metric.lacksCounts ? samples : null;
  }

  /**
   * Of its self time, from sampling; 0 if unknown.
   * @param {Fn} fn
   */
  errorOf(fn) {
    if (this.isWhole) return fn.error;
    return this.data.hasSamples ? this.selection.errorOf(fn.index) : 0;
  }

  /** @param {number} time */
  shareText(time) {
    return percentText(time / this.selection.total);
  }

  /** @param {string} name */
  named(name) {
    return functionNamed(this.data.functions, name);
  }

  /** The function that the URL names, if there is one of that name, or else the hottest. */
  chosen() {
    return this.#find(this.rows.at(0));
  }

  chosenIndex() {
    return this.chosen()?.index ?? -1;
  }

  /** @param {import("./selection.js").Step} step */
  narrow(step) {
    const steps = new Set([...this.selection.steps, step].map(stepText));
    const narrow = [...steps].join(LIST_SEPARATOR);
    this.state.go(step.verb === "hide" ? { narrow, function: "", zoom: "" } : { narrow });
  }

  /**
   * @param {Fn} fn
   * @param {Record<string, string>} others More changes to make in the same step.
   */
  choose(fn, others = {}) {
    this.state.go({ function: fn.label, file: "", ...others });
  }

  /**
   * Its file, or else its module.
   * @param {Fn} fn
   */
  home(fn) {
    return fn.file === null ? this.data.modules[fn.module] : this.data.files[fn.file];
  }

  /** @param {Fn} fn */
  placeText(fn) {
    return this.home(fn).name + (fn.line ? `:${fn.line}` : "");
  }

  /**
   * Its callers or callees, with the most time first.
   * @param {Fn} fn
   * @param {"callers" | "callees"} side
   * @returns {Neighbour[]}
   */
  neighbours(fn, side) {
    const { edges, hasSamples } = this.data;
    const [near, far] = side === "callers" ? [1, 0] : [0, 1];
    /** @type {Map<number, Neighbour>} */
    const found = new Map();
    for (let at = 0; !this.selection.isCut && at < edges.length; at += 4) {
      if (edges[at + near] !== fn.index) continue;
      const [owner, calls] = [edges[at + far], edges[at + 2]];
      found.set(owner, { owner, calls, time: hasSamples ? 0 : edges[at + 3] });
    }
    if (hasSamples || this.selection.isCut) {
      for (const [owner, time] of this.stacks.neighbours(fn.index, side, this.selection.weights)) {
        found.set(owner, { owner, calls: found.get(owner)?.calls ?? 0, time });
      }
    }
    return [...found.values()].sort((a, b) => b.time - a.time || b.calls - a.calls);
  }

  /**
   * Its instructions in the selection.
   * @param {Fn} fn
   */
  codeOf(fn) {
    const code = this.data.code[fn.index] ?? [];
    if (!this.data.hasSamples) return code;
    const { site, sites } = this.stacks;
    const found = new Map(code.map((item) => [item.index, { ...item, self: 0 }]));
    for (const at of this.stacks.framesOf(fn.index)) {
      const item = found.get(sites[site[at]].instruction ?? -1);
      if (item) item.self += this.selection.weights.self[at];
    }
    return [...found.values()];
  }

  /**
   * Its lines in the selection. Code that was inlined counts at each line that it came through.
   * @param {Fn} fn
   */
  linesOf(fn) {
    const { lines, hasSamples } = this.data;
    const { site, sites, end } = this.stacks;
    const { self, total } = this.selection.weights;
    if (!hasSamples) return lines.filter((line) => line.fn === fn.index);
    /** @type {Record<number, Line & {countedUntil: number}>} */
    const found = {};
    lines.forEach((line, i) => {
      const calls = this.hasCalls ? line.calls : 0;
      if (line.fn !== fn.index) return;
      found[i] = { ...line, own: 0, inlined: 0, callees: 0, calls, countedUntil: 0 };
    });
    for (const at of this.stacks.framesOf(fn.index)) {
      sites[site[at]].lines?.forEach((index, depth) => {
        const line = found[index];
        line[depth ? "inlined" : "own"] += self[at];
        line.callees += (at < line.countedUntil ? 0 : total[at]) - self[at];
        line.countedUntil = Math.max(line.countedUntil, end[at]);
      });
    }
    // What is left of a difference that should be 0 is no time in callees.
    for (const line of Object.values(found)) if (line.callees < 1e-9 * fn.total) line.callees = 0;
    return Object.values(found);
  }
}
