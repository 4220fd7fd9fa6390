// The flame graph, with callers above their callees. It draws only frames wide enough to see.

import { byId, cssShare, element, fill, whenChanged } from "./dom.js";
import { searchTest } from "./function_table.js";

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").Fn} Fn */

const FRAME_HEIGHT = 22;
const THINNEST_SHARE = 0.002;
const GOLDEN_RATIO = 0.618034;
const FRAME_NAMES = { root: "all", cycle: "cycle", gap: "callers omitted", function: "" };
const FRAME_REMARKS = {
  root: "Click a frame to zoom in on it.",
  function: "",
  cycle: "These functions call each other, so they stand side by side.",
  gap: "The paths to these were too thin or too deep to keep; their time is all here.",
};

class FlameGraph {
  /** @type {Map<number, HTMLElement>} The frames on the screen. */
  #drawn = new Map();
  #zoom = 0;
  #cursor = 0;
  #box = byId("flame");

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.frames = profile.data.frames;
    this.children = this.frames.map(() => /** @type {number[]} */ ([]));
    this.frames.forEach(({ parent }, i) => parent !== null && this.children[parent].push(i));
    this.#box.addEventListener("keydown", (event) => this.#onKey(event));
    this.#box.addEventListener("mouseleave", () => this.#describe(this.#cursor));
  }

  /** @param {number} index */
  #functionOf(index) {
    const { fn } = this.frames[index];
    return fn === null ? null : this.profile.data.functions[fn];
  }

  /** @param {number} index */
  #labelOf(index) {
    return this.#functionOf(index)?.label ?? FRAME_NAMES[this.frames[index].kind];
  }

  /** @param {Fn | null} fn */
  #colourOf(fn) {
    if (!fn) return "plain";
    const { modules, files } = this.profile.data;
    const isSystem = fn.file !== null && files[fn.file].isSystem;
    return isSystem || !modules[fn.module].isProgram ? "system" : "own";
  }

  /** @param {number} index */
  #figuresOf(index) {
    const { total, self } = this.frames[index];
    const { timeText, roughly } = this.profile;
    const isExact = index === 0;
    return `${isExact ? "" : roughly}${timeText(total)} (${this.profile.shareText(total)}), self ${timeText(self)}`;
  }

  /** @param {number} index */
  #describe(index) {
    const { kind, isSplit } = this.frames[index];
    const split = "Split among its callers by call count: the true part may be far off.";
    fill(byId("flame-detail"), [
      element("b", "name", this.#labelOf(index)),
      element("span", "", this.#figuresOf(index)),
      element("span", "faint", isSplit ? split : FRAME_REMARKS[kind]),
    ]);
  }

  /** @param {number} index */
  #enter(index) {
    const fn = this.#functionOf(index);
    const zoom = index ? String(index) : "";
    if (fn) this.profile.choose(fn, { zoom });
    else this.profile.state.go({ zoom });
  }

  /** @param {number} index */
  #moveCursor(index) {
    this.#drawn.get(this.#cursor)?.classList.remove("cursor");
    this.#cursor = index;
    this.#drawn.get(index)?.classList.add("cursor");
    this.#box.setAttribute("aria-activedescendant", `frame-${index}`);
    this.#describe(index);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.altKey || event.metaKey) return;
    const at = this.#cursor;
    const { parent } = this.frames[at];
    const siblings = parent === null ? [] : this.children[parent];
    /** @type {Record<string, number | null | undefined>} */
    const targets = {
      ArrowUp: parent,
      ArrowDown: this.children[at].find((child) => this.#drawn.has(child)),
      ArrowLeft: siblings[siblings.indexOf(at) - 1],
      ArrowRight: siblings[siblings.indexOf(at) + 1],
    };
    const target = targets[event.key] ?? -1;
    if (event.key === "Enter" || event.key === " ") this.#enter(at);
    else if (event.key === "Escape") this.#enter(0);
    else if (this.#drawn.has(target)) this.#moveCursor(target);
    else if (!(event.key in targets)) return;
    event.preventDefault();
    this.#drawn.get(this.#cursor)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {number} index
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  #place(index, depth, left, width) {
    const { isSplit } = this.frames[index];
    const shade = ((this.frames[index].fn ?? 0) * GOLDEN_RATIO) % 1;
    const fn = this.#functionOf(index);
    const label = this.#labelOf(index);
    const attributes = {
      id: `frame-${index}`,
      class: `frame ${this.#colourOf(fn)}${isSplit ? " split" : ""}`,
      style: `${frameStyle(depth, left, width)};--shade:${shade.toFixed(2)}`,
      role: "treeitem",
      title: fn?.name ?? null,
      "aria-level": depth + 1,
      "aria-label": `${label}, ${this.#figuresOf(index)}${isSplit ? ", split by call count" : ""}`,
    };
    const frame = element("div", attributes, width > 0.02 && element("span", "", label));
    frame.addEventListener("click", () => this.#enter(index));
    frame.addEventListener("mouseenter", () => this.#describe(index));
    this.#drawn.set(index, frame);
    this.#box.append(frame);
    return frame;
  }

  /**
   * @param {number} index
   * @param {number} depth
   * @param {number} left
   */
  #placeTree(index, depth, left) {
    const widthOf = (/** @type {number} */ at) =>
      this.frames[at].total / this.frames[this.#zoom].total;
    this.#place(index, depth, left, widthOf(index));
    let thin = 0;
    for (const child of this.children[index]) {
      if (widthOf(child) >= THINNEST_SHARE) {
        this.#placeTree(child, depth + 1, left);
        left += widthOf(child);
      } else thin += widthOf(child);
    }
    if (thin < THINNEST_SHARE) return;
    const style = frameStyle(depth + 1, left, thin);
    const title = "Callees too thin to draw";
    const rest = element("div", { class: "frame rest", style, title, "aria-hidden": true });
    if (thin > 0.1) rest.append(element("span", "", "many thin callees"));
    rest.addEventListener("click", () => this.#enter(index));
    this.#box.append(rest);
  }

  /** @param {number} zoom The frame that fills the width. */
  layOut(zoom) {
    this.#zoom = this.frames[zoom]?.total > 0 ? zoom : 0;
    this.#drawn.clear();
    this.#box.replaceChildren();
    const above = [];
    for (let at = this.frames[this.#zoom].parent; at !== null; at = this.frames[at].parent) {
      above.unshift(at);
    }
    above.forEach((index, depth) => this.#place(index, depth, 0, 1).classList.add("above"));
    this.#placeTree(this.#zoom, above.length, 0);
    this.#box.scrollTop = Math.max(0, above.length - 3) * FRAME_HEIGHT;
    this.#moveCursor(this.#zoom);
    byId("reset-zoom").hidden = !this.#zoom;
  }

  /**
   * Scrolls to the function's widest frame, unless one of its frames is in view.
   * @param {Fn | undefined} fn
   */
  reveal(fn) {
    const { scrollTop, clientHeight } = this.#box;
    const tops = [...this.#drawn]
      .filter(([index]) => this.#functionOf(index) === fn)
      .sort(([a], [b]) => this.frames[b].total - this.frames[a].total)
      .map(([, frame]) => frame.offsetTop);
    const isInView = (/** @type {number} */ top) =>
      top >= scrollTop && top + FRAME_HEIGHT <= scrollTop + clientHeight;
    if (tops.length && !tops.some(isInView)) this.#box.scrollTop = tops[0] - clientHeight / 2;
  }

  /**
   * @param {Fn | undefined} chosen
   * @param {string} search
   */
  highlight(chosen, search) {
    const matches = searchTest(search);
    for (const [index, frame] of this.#drawn) {
      const fn = this.#functionOf(index);
      const isMatch = fn && matches(fn.label, fn.name, this.profile.home(fn).name);
      frame.setAttribute("aria-selected", String(fn === chosen));
      frame.classList.toggle("unmatched", Boolean(search) && !isMatch);
    }
  }
}

/**
 * @param {number} depth
 * @param {number} left
 * @param {number} width
 */
function frameStyle(depth, left, width) {
  return `top:${depth * FRAME_HEIGHT}px;left:${cssShare(left)};width:${cssShare(width)}`;
}

/** @param {Profile} profile */
export function showFlame(profile) {
  const { state, data } = profile;
  if (!data.total) {
    fill(byId("flame-view"), [element("p", "empty", "There are no samples, so no time to draw.")]);
    return () => {};
  }
  byId(data.isMeasured ? "flame-measured" : "flame-estimated").hidden = !data.hasTotals;
  byId("reset-zoom").addEventListener("click", () => {
    state.go({ zoom: "" });
    byId("flame").focus();
  });
  const graph = new FlameGraph(profile);
  const layOut = whenChanged((/** @type {number} */ zoom) => graph.layOut(zoom));
  const reveal = whenChanged((/** @type {Fn | undefined} */ fn) => graph.reveal(fn));
  return () => {
    layOut(Number(state.get("zoom")));
    graph.highlight(profile.chosen(), state.get("search"));
    if (state.get("function")) reveal(profile.chosen());
  };
}
