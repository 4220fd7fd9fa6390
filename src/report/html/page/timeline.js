// The timeline: a row for each process and thread. Dragging chooses a range, and a click a track.

import { Activity } from "./activity.js";
import { LIST_SEPARATOR } from "./branch.js";
import { bar, byId, cssShare, element, fill, whenChanged } from "./dom.js";
import { shortName } from "./function_table.js";
import { Grid } from "./grid.js";
import { counted } from "./numbers.js";
import { rangeText, sliceStart } from "./selection.js";

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").Slices} Slices */
/** @typedef {import("./lanes.js").Lane} Lane */

const LANE_HEIGHT = 24;
/** More rows than this open as a heat map. */
const MOST_LISTED_LANES = 17;
/** In pixels. A shorter move is a click. */
const SHORTEST_DRAG = 4;

/**
 * Round times along the top.
 * @param {Slices} slices
 */
function rulerMarks({ start, step, count }) {
  const length = step * count;
  const power = 10 ** Math.floor(Math.log10(Math.max(length / 8, 1)));
  const gap = power * ([1, 2, 5].find((times) => length / (power * times) <= 8) ?? 10);
  const marks = [];
  for (let at = Math.ceil(start / gap) * gap; at < start + 0.96 * length; at += gap) {
    const style = `left:${cssShare((at - start) / length)}`;
    marks.push(element("span", { class: "tick", style }, `${at / 1000} s`));
  }
  return marks;
}

class Timeline {
  /** @type {Activity | undefined} */
  #activity;
  #box = byId("timeline");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("lane-map"));

  /** @param {Profile} profile */
  constructor(profile) {
    const { data, lanes } = profile;
    this.profile = profile;
    const outer = lanes.slice(1).filter(({ isInner }) => !isInner);
    /** The heat map's rows: the processes if they are many, or else the threads. */
    this.mapped =
      outer.length > MOST_LISTED_LANES ? outer : lanes.filter(({ tracks }) => tracks.length === 1);
    this.grid = new Grid(byId("lanes"), this.#columns(), LANE_HEIGHT);
    this.grid.rowClass = (lane) => (this.#isChosen(lane.tracks, "some") ? "" : "left-out");
    this.grid.onChoose = (lane, isFirm) => {
      this.grid.setCurrent(this.grid.rows.indexOf(lane));
      if (isFirm) this.#toggle(lane);
    };
    this.grid.actions = { " ": this.#toggle.bind(this), Enter: this.#toggle.bind(this) };
    if (!data.slices) return;
    this.grid.headers[1].classList.add("lane");
    this.grid.headers[1].append(...rulerMarks(data.slices));
    this.#box.addEventListener("pointerdown", (event) => this.#startDrag(event));
    this.#canvas.addEventListener("click", ({ offsetY }) => {
      const row = Math.floor((offsetY / this.#canvas.clientHeight) * this.mapped.length);
      this.#toggle(this.mapped[Math.max(0, Math.min(row, this.mapped.length - 1))]);
    });
    const ends = [this.mapped.at(0)?.label ?? "", this.mapped.at(-1)?.label ?? ""];
    const nouns = this.mapped === outer && data.processes.length > 1 ? "processes" : "tracks";
    const [first, last] = ends.map((label) => shortName({ label, name: label }));
    fill(byId("lane-map-ends"), [first, counted(this.mapped.length, nouns, nouns), last]);
  }

  /** @returns {import("./grid.js").Column<Lane>[]} */
  #columns() {
    const { profile } = this;
    const amountOf = (/** @type {Lane} */ { tracks }) =>
      tracks.reduce((sum, track) => sum + profile.selection.trackAmounts[track], 0);
    const picture = (/** @type {Lane} */ lane) => {
      const { tracks } = lane;
      if (!this.#activity) return [bar(amountOf(lane) / amountOf(profile.lanes[0]))];
      const isThread = tracks.length === 1 && profile.data.tracks[tracks[0]].thread !== null;
      return [element("div", "lane", ...this.#activity.area(tracks, isThread))];
    };
    const name = (/** @type {Lane} */ lane) => {
      const isOn = lane.key ? this.#isChosen(lane.tracks, "only") : !profile.selection.tracks;
      const attributes = {
        class: lane.isInner ? "check inner" : "check",
        role: "checkbox",
        "aria-checked": isOn,
        "aria-label": lane.name,
      };
      return [profile.lanes.length > 1 && element("span", attributes), shortName(lane)];
    };
    return [
      { key: "track", title: "Track", cell: name },
      { key: "lane", title: profile.data.slices ? "" : "Share", cell: picture },
      { key: "amount", title: "Amount", cell: (lane) => [profile.timeText(amountOf(lane))] },
    ];
  }

  /**
   * @param {number[]} tracks
   * @param {"some" | "only"} how Whether any of them counts, or all were picked out.
   */
  #isChosen(tracks, how) {
    const chosen = this.profile.selection.tracks;
    if (how === "some") return !chosen || tracks.some((track) => chosen[track]);
    return chosen !== null && tracks.every((track) => chosen[track]);
  }

  /** @param {Lane} lane */
  #toggle(lane) {
    const { lanes, selection, data, state } = this.profile;
    if (lanes.length < 2) return;
    const marks = selection.tracks?.slice() ?? new Uint8Array(data.tracks.length);
    const isOn = Boolean(lane.key) && !this.#isChosen(lane.tracks, "only");
    for (const track of lane.tracks) marks[track] = Number(isOn);
    // A process stands for its threads, and all tracks together have no key.
    const whole = lanes.filter(
      ({ tracks }) =>
        tracks.every((track) => marks[track]) && tracks.map((track) => (marks[track] = 0)),
    );
    state.go({ tracks: whole.map(({ key }) => key).join(LIST_SEPARATOR) });
  }

  /** @param {PointerEvent} start */
  #startDrag(start) {
    const { data, state } = this.profile;
    const lane = /** @type {HTMLElement} */ (start.target).closest(".lane");
    if (!lane || !data.slices || start.button) return;
    const { slices } = data;
    const { left, width } = lane.getBoundingClientRect();
    const sliceAt = (/** @type {PointerEvent} */ { clientX }) =>
      Math.max(
        0,
        Math.min(slices.count - 1, Math.floor(((clientX - left) / width) * slices.count)),
      );
    /** @type {import("./selection.js").SliceRange | null} */
    let range = null;
    const drag = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", act: (event: PointerEvent) => void) => void} */
    const on = (type, act) => addEventListener(type, act, { signal: drag.signal });
    on("pointermove", (event) => {
      if (!range && Math.abs(event.clientX - start.clientX) < SHORTEST_DRAG) return;
      // Captured, the release is no click on a row.
      if (!range) this.#box.setPointerCapture(event.pointerId);
      const ends = [sliceAt(start), sliceAt(event)];
      range = { from: Math.min(...ends), to: Math.max(...ends) + 1 };
      getSelection()?.removeAllRanges();
      this.showRange(range);
    });
    on("pointerup", () => {
      drag.abort();
      if (range) state.go({ during: rangeText(slices, range) });
    });
    on("pointercancel", () => {
      drag.abort();
      this.showRange(this.profile.selection.range);
    });
  }

  /** @param {import("./selection.js").SliceRange | null} range */
  showRange(range) {
    const { slices } = this.profile.data;
    if (!slices) return;
    const ends = range ?? { from: 0, to: slices.count };
    this.#box.classList.toggle("has-range", Boolean(range));
    for (const [end, slice] of Object.entries(ends)) {
      this.#box.style.setProperty(`--${end}`, cssShare(slice / slices.count));
      /** @type {HTMLInputElement} */ (byId(end)).value = String(sliceStart(slices, slice));
    }
  }

  /** @param {import("./profile_data.js").Fn | undefined} marked */
  measure(marked) {
    const { data } = this.profile;
    if (!data.slices) return;
    const index = marked ? data.functions.indexOf(marked) : -1;
    this.#activity = new Activity(this.profile, data.slices, index);
    this.#box.classList.toggle("has-mark", Boolean(marked));
    const hasWaits = this.#activity.isTime && data.clocks.some((c) => c.isWall && !c.isRunning);
    const running = this.#activity.isTime ? "running" : this.profile.selection.metric.title;
    fill(byId("lane-key"), [
      element("span", "key running", running),
      hasWaits && element("span", "key waiting", "waiting"),
      marked ? element("span", "key running marked", "in ", shortName(marked)) : null,
    ]);
  }

  /** @param {boolean} isMap */
  draw(isMap) {
    const { lanes } = this.profile;
    byId("lane-map-row").hidden = !isMap;
    byId("as-map").setAttribute("aria-pressed", String(isMap));

    const rows = isMap ? lanes.slice(0, 1) : lanes;
    if (this.grid.rows.length !== rows.length) this.grid.setRows(rows);
    this.grid.refresh();
    const tracks = this.mapped.map((lane) => lane.tracks);
    if (isMap) this.#activity?.paint(this.#canvas, tracks, (own) => this.#isChosen(own, "some"));
  }
}

/** @param {Profile} profile */
export function showTimeline(profile) {
  const { state, data, lanes } = profile;
  if (!lanes.length || (lanes.length === 1 && !data.slices)) return byId("timeline").remove();
  const timeline = new Timeline(profile);
  const canMap = Boolean(data.slices) && lanes.length > 4;
  const usual = lanes.length > MOST_LISTED_LANES ? "map" : "list";
  const isMap = () => canMap && (state.get("timeline") || usual) === "map";
  byId("as-map").hidden = !canMap;
  byId("as-map").addEventListener("click", () => state.go({ timeline: isMap() ? "list" : "map" }));
  byId("timeline-bar").hidden = !data.slices;
  const ends = ["from", "to"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
  for (const box of ends) {
    box.addEventListener("change", () => {
      state.go({ during: ends.map(({ value }) => value.trim()).join("..") });
      timeline.showRange(profile.selection.range);
    });
  }
  const marked = () => (state.get("function") && !isMap() ? profile.chosen() : undefined);
  const measure = whenChanged((/** @type {unknown[]} */ ..._) => timeline.measure(marked()));
  const draw = whenChanged((/** @type {unknown[]} */ ..._) => {
    timeline.showRange(profile.selection.range);
    timeline.draw(isMap());
  });
  state.watch(() => {
    measure(profile.selection.metric, state.get("narrow"), marked());
    draw(profile.selection, marked(), isMap());
  });
}
