// The data that html.c writes, and the look-ups that the views share. Times are in `unit`, and
// `fn`, `file`, `module`, `parent` and `holder` are indexes.

import { percentText, timeFormat } from "./numbers.js";

/**
 * @typedef {object} ProfileData
 * @property {string} unit
 * @property {number} rate Samples per unit.
 * @property {number} total
 * @property {number} overhead The profiler's own time, which `total` leaves out.
 * @property {number} samples
 * @property {true} [isMeasured] Time in callees comes from stacks rather than call counts.
 * @property {true} [hasTotals] A saved flat profile does not say who called whom, so it has none.
 * @property {Module[]} modules
 * @property {Fn[]} functions With the most self time first.
 * @property {number[]} edges Four numbers each: caller, callee, calls and time.
 * @property {Frame[]} frames The root, then each frame before its children, largest first.
 * @property {Line[]} lines
 * @property {SourceFile[]} files
 * @property {string[]} processes
 * @property {HeatRow[]} heat
 * @property {import("./shell.js").Diagnostic[]} diagnostics
 */

/**
 * @typedef {object} Module
 * @property {string} name
 * @property {string} path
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
 * @property {number} self
 * @property {number} total
 * @property {number} error Of `self`, from sampling.
 * @property {number | null} calls From other functions; null if they were not counted.
 * @property {number} selfCalls
 * @property {number | null} cycle The same for all members of a cycle.
 * @property {true} [isLeftOut] The options left its own time out, so `self` is 0.
 * @property {true} [hasLines] Otherwise its lines were left out for size.
 */

/**
 * @typedef {object} Frame
 * @property {"root" | "function" | "cycle" | "gap"} kind
 * @property {number | null} fn
 * @property {number | null} parent
 * @property {number} self
 * @property {number} total
 * @property {true} [isSplit] Its caller's part of it is a guess from call counts.
 */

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
 * @property {number} minimum
 * @property {number} median
 * @property {number} maximum
 * @property {number} imbalance The maximum over the mean.
 * @property {number} holder The process with the maximum.
 * @property {true} [standsOut] The imbalance is more than sampling would give.
 */

/** @typedef {{fn: Fn, calls: number, time: number}} Neighbour */

export class Profile {
  /** @type {Fn | undefined} */
  #chosen;

  /**
   * @param {ProfileData} data
   * @param {import("./state.js").State} state
   */
  constructor(data, state) {
    this.data = data;
    this.state = state;
    const decimals = Math.min(Math.max(Math.round(Math.log10(data.rate || 1)), 2), 9);
    this.timeText = timeFormat(data.unit, decimals);
    this.hasCalls = data.functions.some((fn) => fn.calls || fn.selfCalls);
    /** Goes before the title of any figure that includes callees. */
    this.roughly = data.isMeasured ? "" : "~";
  }

  /** @param {number} time */
  shareText(time) {
    return percentText(time / this.data.total);
  }

  /** The function that the URL names, or else the hottest. */
  chosen() {
    const label = this.state.get("function");
    if (this.#chosen?.label !== label) {
      this.#chosen = this.data.functions.find((fn) => fn.label === label);
    }
    return this.#chosen ?? this.data.functions.at(0);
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
    const { edges, functions } = this.data;
    const [near, far] = side === "callers" ? [1, 0] : [0, 1];
    const index = functions.indexOf(fn);
    const found = [];
    for (let at = 0; at < edges.length; at += 4) {
      if (edges[at + near] !== index) continue;
      found.push({ fn: functions[edges[at + far]], calls: edges[at + 2], time: edges[at + 3] });
    }
    return found.sort((a, b) => b.time - a.time || b.calls - a.calls);
  }
}
