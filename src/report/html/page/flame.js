// The flame graph of either page. It draws only frames that are wide enough to see, and only down
// to where it has been scrolled.

import { byId, cssShare, element, fill, whenChanged } from "./dom.js";
import { counted, countText } from "./numbers.js";

/** @typedef {import("./branch.js").Branch} Branch */

/**
 * @typedef {object} FlameSource
 * @property {import("./state.js").State} state
 * @property {() => Branch} root The same object until the figures change.
 * @property {() => number} chosen An owner, or -1.
 * @property {(search: string) => number[]} matches Owners, with the most important first.
 * @property {(branch: Branch) => {tone: string, shade: number}} colour For a function's branch.
 * @property {(branch: Branch) => string} figures
 */

const FRAME_HEIGHT = 20;
const SPARE_LEVELS = 2;
const THINNEST_SHARE = 0.003;
const THINNEST_NAMED_SHARE = 0.02;
const FRAME_REMARKS = {
  root: "Choose a frame to zoom in on it.",
  cycle: "These functions call each other, so they stand side by side.",
  gap: "The paths to these were too thin or too deep to keep; their time is all here.",
};

/**
 * @param {number} depth
 * @param {number} left
 * @param {number} width
 */
function frameStyle(depth, left, width) {
  return `top:${depth * FRAME_HEIGHT}px;left:${cssShare(left)};width:${cssShare(width)}`;
}

class FlameGraph {
  /** @type {Map<Branch, HTMLElement>} */
  #drawn = new Map();
  /** @type {{branch: Branch, left: number}[]} The lowest level that is drawn. */
  #edge = [];
  /** @type {Set<number> | null} */
  #matches = null;
  #chosen = -1;
  #isScrolled = false;
  #box = byId("flame");
  /** Kept, since asking for it in the middle of a change would lay the page out again. */
  #height = this.#box.clientHeight || innerHeight / 2;

  /** @param {FlameSource} source */
  constructor(source) {
    this.source = source;
    this.zoom = this.cursor = source.root();
    this.#box.addEventListener("keydown", (event) => this.#onKey(event));
    this.#box.addEventListener("mouseleave", () => this.#describe(this.cursor));
    this.#box.addEventListener("scroll", () => {
      this.#isScrolled = true;
      this.#grow();
    });
    new ResizeObserver(() => {
      this.#height = this.#box.clientHeight || this.#height;
      this.#grow();
    }).observe(this.#box);
  }

  /** @param {Branch} branch */
  #spoken(branch) {
    const split = branch.isSplit ? ", split by call count" : "";
    return `${branch.named.label}, ${this.source.figures(branch)}${split}`;
  }

  /** @param {Branch} branch */
  #describe(branch) {
    const { label, kind } = branch.named;
    const split = "Split among its callers by call count: the true part may be far off.";
    fill(byId("flame-detail"), [
      element("b", "name", label),
      element("span", "", this.source.figures(branch)),
      element("span", "faint", kind ? FRAME_REMARKS[kind] : branch.isSplit && split),
    ]);
  }

  /** @param {Branch} branch */
  enter({ named, path }) {
    this.source.state.go({
      zoom: path,
      ...(named.kind ? {} : { function: named.label, file: "" }),
    });
  }

  /** @param {Branch} branch */
  #moveCursor(branch) {
    this.#drawn.get(this.cursor)?.classList.remove("cursor");
    this.cursor = branch;
    this.#drawn.get(branch)?.classList.add("cursor");
    this.#drawn.get(branch)?.setAttribute("aria-label", this.#spoken(branch));
    this.#box.setAttribute("aria-activedescendant", this.#drawn.get(branch)?.id ?? "");
    this.#describe(branch);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.altKey || event.metaKey) return;
    const at = this.cursor;
    const siblings = at.parent?.children ?? [];
    /** @type {Record<string, Branch | null | undefined>} */
    const targets = {
      ArrowUp: at.parent,
      ArrowDown: at.children.find((child) => this.#drawn.has(child)),
      ArrowLeft: siblings[siblings.indexOf(at) - 1],
      ArrowRight: siblings[siblings.indexOf(at) + 1],
    };
    const target = targets[event.key];
    if (event.key === "Enter" || event.key === " ") this.enter(at);
    else if (event.key === "Escape") this.enter(this.source.root());
    else if (target && this.#drawn.has(target)) this.#moveCursor(target);
    else if (!(event.key in targets)) return;
    event.preventDefault();
    this.#drawn.get(this.cursor)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Branch} branch
   * @param {number} left
   * @param {number} width
   */
  #place(branch, left, width) {
    const { label, kind } = branch.named;
    const { tone, shade } = kind ? { tone: "plain", shade: 0 } : this.source.colour(branch);
    const { isSplit, depth } = branch;
    const attributes = {
      id: `frame-${this.#drawn.size}`,
      class: `frame ${tone}${isSplit ? " split" : ""}${depth < this.zoom.depth ? " above" : ""}`,
      style: `${frameStyle(depth, left, width)};--shade:${shade.toFixed(2)}`,
      role: "treeitem",
      "aria-level": depth + 1,
      "aria-label": width > THINNEST_NAMED_SHARE ? this.#spoken(branch) : label,
    };
    const frame = element("div", attributes);
    if (width > THINNEST_NAMED_SHARE) frame.append(element("span", "", label));
    frame.addEventListener("click", () => this.enter(branch));
    frame.addEventListener("mouseenter", () => this.#describe(branch));
    this.#drawn.set(branch, frame);
    this.#mark(frame, branch);
    return frame;
  }

  /** @param {{branch: Branch, left: number}} parent */
  #placeChildren({ branch, left }) {
    const frames = [];
    let thin = 0;
    for (const child of branch.children) {
      const width = child.total / this.zoom.total;
      if (width < THINNEST_SHARE) {
        thin += width;
        continue;
      }
      frames.push(this.#place(child, left, width));
      this.#edge.push({ branch: child, left });
      left += width;
    }
    this.#drawn.get(branch)?.after(...frames);
    if (thin < THINNEST_SHARE) return;
    const style = frameStyle(branch.depth + 1, left, thin);
    const rest = element("div", { class: "frame rest", style, "aria-hidden": true });
    if (thin > 0.1) rest.append(element("span", "", "many thin frames"));
    rest.addEventListener("click", () => this.enter(branch));
    this.#box.append(rest);
  }

  #grow(top = this.#box.scrollTop) {
    const deepest = (top + this.#height) / FRAME_HEIGHT + SPARE_LEVELS;
    while (this.#edge.length && this.#edge[0].branch.depth < deepest) {
      for (const parent of this.#edge.splice(0)) this.#placeChildren(parent);
    }
  }

  /** @param {number} depth */
  #scrollTo(depth) {
    const top = Math.max(0, depth) * FRAME_HEIGHT;
    this.#grow(top);
    if (top || this.#isScrolled) this.#box.scrollTop = top;
    this.#isScrolled = top > 0;
  }

  /** @param {Branch} zoom The branch that fills the width. */
  layOut(zoom) {
    this.zoom = zoom;
    this.#drawn.clear();
    this.#box.replaceChildren();
    for (const branch of zoom.line) this.#box.append(this.#place(branch, 0, 1));
    this.#edge = [{ branch: zoom, left: 0 }];
    this.#scrollTo(zoom.depth - 3);
    this.#moveCursor(zoom);
    byId("reset-zoom").hidden = !zoom.parent;
  }

  /**
   * Scrolls to the first owner's widest frame, unless a frame of one of them is in view.
   * @param {number[]} owners
   */
  reveal(owners) {
    const { scrollTop, clientHeight } = this.#box;
    const [first, levels] = [scrollTop / FRAME_HEIGHT, Math.floor(clientHeight / FRAME_HEIGHT)];
    const wanted = new Set(owners);
    const own = [...this.#drawn.keys()].filter(({ owner }) => wanted.has(owner));
    if (!owners.length || own.some(({ depth }) => depth >= first && depth < first + levels)) return;
    const found = own.sort((a, b) => b.total - a.total)[0] ?? this.source.root().find(owners[0]);
    const isWide = found?.total >= THINNEST_SHARE * this.zoom.total;
    if (own.length || (isWide && found.line.includes(this.zoom))) {
      this.#scrollTo(found.depth - (levels >> 1));
    }
  }

  /**
   * @param {HTMLElement} frame
   * @param {Branch} branch
   */
  #mark(frame, { owner }) {
    frame.setAttribute("aria-selected", String(owner === this.#chosen));
    frame.classList.toggle("unmatched", this.#matches !== null && !this.#matches.has(owner));
  }

  /**
   * @param {number} chosen
   * @param {number[] | null} matches Null if nothing in the zoom is to be picked out.
   */
  highlight(chosen, matches) {
    this.#chosen = chosen;
    this.#matches = matches && new Set(matches);
    for (const [branch, frame] of this.#drawn) this.#mark(frame, branch);
  }
}

/**
 * @param {number} all
 * @param {number} inZoom
 */
function matchesText(all, inZoom) {
  if (!all) return "No match";
  const where = inZoom ? `${countText(inZoom)} in this zoom` : "none in this zoom";
  return counted(all, "match", "matches") + (inZoom < all ? `, ${where}` : "");
}

/**
 * Returns the function that brings it up to date.
 * @param {FlameSource} source
 */
export function showFlame(source) {
  const { state } = source;
  const graph = new FlameGraph(source);
  /** @type {number[]} */
  let matches = [];
  /** @type {number[]} */
  let inZoom = [];
  byId("reset-zoom").addEventListener("click", () => {
    state.go({ zoom: "" });
    byId("flame").focus();
  });
  byId("next-match").addEventListener("click", () => {
    const next = matches[(matches.indexOf(graph.zoom.owner) + 1) % matches.length];
    graph.enter(source.root().find(next) ?? graph.zoom);
  });
  const layOut = whenChanged((/** @type {Branch} */ root, /** @type {string} */ path) => {
    const { branch, missing } = root.follow(path);
    byId("flame").hidden = byId("flame-foot").hidden = !root.total;
    byId("flame-empty").hidden = root.total > 0;
    byId("zoom-problem").textContent = missing && `There is no frame ${missing} here to zoom to.`;
    graph.layOut(branch);
  });
  const search = whenChanged((/** @type {Branch} */ zoom, /** @type {string} */ words) => {
    const [anywhere, within] = [source.root(), zoom].map((at) => (words ? at.ownersWithin() : []));
    matches = words ? source.matches(words).filter((owner) => anywhere[owner]) : [];
    inZoom = matches.filter((owner) => within[owner]);
    byId("matches").textContent = words && matchesText(matches.length, inZoom.length);
    byId("next-match").hidden = !matches.length;
    graph.reveal(inZoom);
  });
  const reveal = whenChanged((/** @type {number} */ owner) => graph.reveal([owner]));
  return () => {
    layOut(source.root(), state.get("zoom"));
    search(graph.zoom, state.get("search"));
    graph.highlight(source.chosen(), inZoom.length ? inZoom : null);
    if (state.get("function")) reveal(source.chosen());
  };
}
