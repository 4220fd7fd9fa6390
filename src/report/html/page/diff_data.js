// The data that src/report/diff/html.c writes, and its figures as text.

import { element } from "./dom.js";
import { percentText, signed } from "./numbers.js";

/** @typedef {OwnDiffData & import("./stacks.js").PathData} DiffData */

/**
 * @typedef {object} Trial Each array is empty if it lacks that measure. Otherwise it has the first
 *   functions' values, and then the total.
 * @property {0 | 1} side
 * @property {number[]} time
 * @property {number[]} calls
 */

/**
 * @typedef {object} OwnDiffData
 * @property {string} unit
 * @property {true} [isShare] Times are shares of the whole, from 0 to 1.
 * @property {"pass" | "regression" | "inconclusive" | null} verdict Null if there is no gate.
 * @property {string | null} verdictSentence
 * @property {number | null} timeThreshold In percent.
 * @property {number | null} callsThreshold
 * @property {string | null} baseProgram
 * @property {string | null} newProgram
 * @property {string} baseName
 * @property {string} newName
 * @property {string[]} explanations
 * @property {Compared} total
 * @property {Compared} elapsed
 * @property {Compared[]} functions Regressions first, then the largest changes, and last those that
 *   only call others.
 * @property {number} listed So many have figures of their own and are within --limit.
 * @property {Trial[]} trials
 * @property {true} [isEstimate] Some trial had no stacks.
 * @property {true} [lacksCallers] Some trial did not say who called whom.
 * @property {number} leftOut By --limit.
 * @property {import("./shell.js").Diagnostic[]} diagnostics
 */

/**
 * @typedef {object} Compared
 * @property {string} label
 * @property {string} name
 * @property {string | null} file
 * @property {string} module
 * @property {number} index Set by the page.
 * @property {"new" | "vanished" | null} presence
 * @property {Change} time
 * @property {Change} calls
 */

/**
 * @typedef {object} Change Means per trial; null where unknown.
 * @property {number | null} base
 * @property {number | null} new
 * @property {number | null} difference
 * @property {number | null} uncertainty Half of the 95% confidence interval.
 * @property {number | null} growth Null from a base of 0.
 * @property {number | null} growthUncertainty
 * @property {true} [isClear] The interval leaves out 0.
 * @property {true} [isRegression]
 */

/** @typedef {{key: "time" | "calls", title: string, text: (value: number) => string}} Measure */

/** @param {Change} change */
export function toneOf({ difference, isClear }) {
  return !isClear || !difference ? "unclear" : difference > 0 ? "grew" : "shrank";
}

/**
 * @param {Change} change
 * @param {Measure} measure
 */
export function differenceText({ difference, uncertainty }, { text }) {
  if (difference === null) return "–";
  return signed(difference, text) + (uncertainty ? ` ± ${text(uncertainty)}` : "");
}

/** @param {Change} change */
export function growthText({ growth, growthUncertainty }, withUncertainty = false) {
  if (growth === null) return "–";
  const margin = withUncertainty && growthUncertainty ? ` ± ${percentText(growthUncertainty)}` : "";
  return signed(growth, percentText) + margin;
}

/** @param {Compared} row */
export function badgesOf({ presence, time, calls }) {
  return [
    time.isRegression ? element("span", "badge regression", "regression") : null,
    calls.isRegression ? element("span", "badge regression", "calls regression") : null,
    presence && element("span", "badge note", presence),
  ];
}

/**
 * @param {Measure} measure
 * @param {"base" | "new"} side
 * @param {Compared} row
 */
export function sideText({ key, text }, side, row) {
  const value = row[key][side];
  return value === null || row.presence === (side === "base" ? "new" : "vanished")
    ? "–"
    : text(value);
}
