// What the URL selects, and the figures that follow from it. Each part does what the option of the
// same meaning does in src/analysis/select.

import { LIST_SEPARATOR } from "./branch.js";
import { capitalized } from "./numbers.js";

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").Slices} Slices */
/** @typedef {{from: number, to: number}} SliceRange `to` is the first slice after it. */
/** @typedef {{verb: "focus" | "hide", noun: "function" | "library", name: string}} Step */

export const SELECTION_KEYS = ["metric", "during", "tracks", "narrow"];

/** @param {string} text */
export function listItems(text) {
  return text.split(LIST_SEPARATOR).filter(Boolean);
}

/**
 * An event keeps its name as it is typed.
 * @param {import("./profile_data.js").Metric} metric
 */
export function metricTitle({ name, title }) {
  return title === name ? name : capitalized(title);
}

/** @param {Step} step */
export function stepText({ verb, noun, name }) {
  return `${verb} ${noun} ${name}`;
}

/**
 * In seconds from the start of the run.
 * @param {Slices} slices
 * @param {number} slice
 */
export function sliceStart({ start, step, end }, slice) {
  return Math.min(Math.max(0, start + slice * step), end) / 1000;
}

/**
 * As --during takes it, or empty for the whole run.
 * @param {Slices} slices
 * @param {SliceRange | null} range
 */
export function rangeText(slices, range) {
  if (!range || range.to - range.from === slices.count) return "";
  return `${sliceStart(slices, range.from)}..${sliceStart(slices, range.to)}`;
}

/**
 * The fewest whole slices that cover it; null if there are none.
 * @param {Slices} slices
 * @param {string} text
 * @returns {SliceRange | null}
 */
function parseRange({ start, step, count }, text) {
  const ends = text.split("..");
  const place = (/** @type {string} */ end) => (Math.round(Number(end) * 1000) - start) / step;
  const from = Math.max(0, Math.floor(place(ends[0])));
  const to = ends[1] ? Math.min(count, Math.ceil(place(ends[1]))) : count;
  return ends.length === 2 && from < to ? { from, to } : null;
}

/**
 * Marks the frames whose own amounts have the library on their stacks. The C library starts every
 * thread, so as a caller a library counts only once the stack has left the module it starts in.
 * @param {Profile} profile
 * @param {string} name
 */
function framesInLibrary({ stacks, data }, name) {
  const { owner, parent, owners } = stacks;
  const moduleOf = owners.map((_, i) => data.functions[i]?.module ?? -1);
  const isIn = moduleOf.map((module) => data.modules[module]?.name === name);
  const hasLeft = new Uint8Array(stacks.count);
  for (let at = 1; at < stacks.count; at++) {
    const caller = parent[at];
    const followsEntry = !parent[caller] && owners[owner[caller]].name === "_start";
    const stays = moduleOf[owner[at]] === moduleOf[owner[caller]] || followsEntry;
    hasLeft[at] = Number(caller > 0 && (hasLeft[caller] > 0 || !stays));
  }
  const marks = stacks.below((at) => isIn[owner[at]] && hasLeft[at] > 0);
  for (let at = 1; at < stacks.count; at++) if (isIn[owner[at]]) marks[at] = 1;
  return marks;
}

export class Selection {
  /** @type {string[]} What the URL names but the profile lacks. */
  unknown = [];
  /** @type {Step[]} */
  steps = [];

  /**
   * @param {Profile} profile
   * @param {Selection} [spent] The one before, whose arrays it takes over.
   */
  constructor(profile, spent) {
    const { data, state, stacks } = profile;
    this.profile = profile;
    const [metric, during] = [state.get("metric"), state.get("during")];
    this.metric = data.metrics.find(({ name }) => name === metric) ?? data.metrics[0];
    if (metric && metric !== this.metric.name) this.unknown.push(`metric ${metric}`);
    this.range = during && data.slices ? parseRange(data.slices, during) : null;
    if (during && !this.range) this.unknown.push(`range ${during}`);
    if (data.slices && !rangeText(data.slices, this.range)) this.range = null;
    /** By track, whether it is chosen; null for all. */
    this.tracks = this.#readTracks(listItems(state.get("tracks")));
    /** By frame, whether its own amounts stay. */
    this.kept = new Uint8Array(stacks.count).fill(1);
    for (const text of listItems(state.get("narrow"))) this.#narrow(text);
    this.isCut = Boolean(this.range || this.tracks || this.steps.length);
    /** By clock, what 1 in a cell adds. */
    this.worths = Float64Array.from(data.clocks, ({ worth }, i) =>
      this.metric.clocks.includes(i) ? worth : 0,
    );
    /** @type {Float64Array} By cell. */
    this.amounts = spent?.amounts.fill(0) ?? new Float64Array(stacks.cellFrame.length);
    /** By track, its amount if it were chosen. */
    this.trackAmounts = new Float64Array(data.tracks.length || 1);
    this.samples = 0;
    /** How much of the range and tracks has lost some of its callers. */
    this.omitted = 0;
    this.#addUp();
    /** @type {import("./stacks.js").Weights} */
    this.weights = stacks.weigh(this.amounts, spent?.weights);
    this.total = this.weights.total[0];
  }

  /** @param {string[]} names */
  #readTracks(names) {
    const marks = new Uint8Array(this.profile.data.tracks.length);
    const byName = new Map(this.profile.lanes.map((lane) => [lane.key, lane]));
    for (const name of names) {
      if (!byName.has(name)) this.unknown.push(`track ${name}`);
      for (const track of byName.get(name)?.tracks ?? []) marks[track] = 1;
    }
    return marks.includes(1) ? marks : null;
  }

  /** @param {string} text */
  #narrow(text) {
    const { stacks, data } = this.profile;
    const [, verb, noun, name] = text.match(/^(focus|hide) (function|library) (.*)$/s) ?? [];
    const fn = noun === "function" && this.profile.named(name);
    if (!fn && !(noun === "library" && data.modules.some((module) => module.name === name))) {
      this.unknown.push(noun ? `${noun} ${name}` : `step ${text}`);
      return;
    }
    const index = fn ? data.functions.indexOf(fn) : -1;
    const marks = fn
      ? stacks.below((at) => stacks.owner[at] === index)
      : framesInLibrary(this.profile, name);
    const wanted = Number(verb === "focus");
    for (let at = 0; at < marks.length; at++) if (marks[at] !== wanted) this.kept[at] = 0;
    this.steps.push(/** @type {Step} */ ({ verb, noun, name }));
  }

  #addUp() {
    const { cells, cellFrame, owner, parent, gap, hasGaps } = this.profile.stacks;
    const { kind, track, slice, weight, count } = cells;
    const { worths, tracks, kept, amounts, trackAmounts } = this;
    const rates = Float64Array.from(this.profile.data.clocks, ({ rate }) => rate ?? 0);
    const { from, to } = this.range ?? { from: 0, to: 1 << 29 };
    let [samples, omitted] = [0, 0];
    for (let i = 0; i < amounts.length; i++) {
      const amount = weight[i] * worths[kind[i]];
      if (!amount || slice[i] < from || slice[i] >= to) continue;
      const isChosen = !tracks || tracks[track[i]];
      if (hasGaps && isChosen && owner[parent[cellFrame[i]]] === gap) omitted += amount;
      if (!kept[cellFrame[i]]) continue;
      trackAmounts[track[i]] += amount;
      if (!isChosen) continue;
      amounts[i] = amount;
      samples += amount * rates[kind[i]] + count[i];
    }
    this.samples = Math.round(samples);
    this.omitted = omitted;
  }

  /** Samples per unit. Where they differ in weight, that of a mean one. */
  get rate() {
    const isEven = this.metric.clocks.every((clock) => this.profile.data.clocks[clock].rate);
    return isEven || !this.samples ? this.metric.rate : this.samples / this.total;
  }

  /**
   * The sampling error of a function's self time.
   * @param {number} fn
   */
  errorOf(fn) {
    if (this.metric.isExact || this.metric.lacksCounts) return 0;
    const { cells, cellFrame, owner } = this.profile.stacks;
    const usual = this.rate;
    const rates = this.profile.data.clocks.map(({ rate }) => rate ?? usual);
    let variance = 0;
    for (let i = 0; i < cellFrame.length; i++) {
      if (owner[cellFrame[i]] === fn) variance += this.amounts[i] / rates[cells.kind[i]];
    }
    return Math.sqrt(variance);
  }
}
