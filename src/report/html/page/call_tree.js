// The call tree as a table whose rows open and close.

import { bar, byId, element, whenChanged } from "./dom.js";
import { shortName } from "./function_table.js";
import { Grid } from "./grid.js";

/** @typedef {import("./branch.js").Branch} Branch */
/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {Map<number, OpenRows>} OpenRows By owner, so that it outlasts a selection. */

const TREE_ROW_HEIGHT = 24;
/** At first the heaviest path is open for as long as it has this share. */
const LEAST_OPEN_SHARE = 0.2;
const MOST_OPEN_LEVELS = 64;

class CallTree {
  /** @type {OpenRows} */
  #open = new Map();
  /** @type {Set<Branch>} The rows that are open now. */
  #opened = new Set();

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.grid = new Grid(byId("tree"), this.#columns(), TREE_ROW_HEIGHT);
    this.grid.rowAttributes = (branch) => ({
      "aria-level": branch.depth,
      "aria-expanded": branch.children.length ? this.#opened.has(branch) : null,
    });
    this.grid.onChoose = (branch, isFirm) => this.#choose(branch, isFirm);
    // A deep tree would be all indentation, so it counts from the shallowest row in view.
    this.grid.onDraw = (rows) =>
      this.grid.box.style.setProperty("--base", String(Math.min(...rows.map((row) => row.depth))));
    const toggle = (/** @type {Branch} */ row) => this.#setOpen(row, !this.#opened.has(row));
    this.grid.actions = {
      Enter: toggle,
      " ": toggle,
      ArrowRight: (row) =>
        this.#opened.has(row) ? this.#choose(row.children[0] ?? row) : this.#setOpen(row, true),
      ArrowLeft: (row) =>
        this.#opened.has(row) && row.children.length
          ? this.#setOpen(row, false)
          : row.parent?.parent && this.#choose(row.parent),
    };
  }

  /** @returns {import("./grid.js").Column<Branch>[]} */
  #columns() {
    const { profile } = this;
    const time = (/** @type {number} */ amount) => [
      element("span", amount ? "" : "faint", amount ? profile.timeText(amount) : "–"),
    ];
    const name = (/** @type {Branch} */ branch) => {
      const twist = element("span", { class: "twist", style: `--depth:${branch.depth}` });
      twist.addEventListener("click", (event) => {
        event.stopPropagation();
        this.#setOpen(branch, !this.#opened.has(branch));
      });
      return [twist, shortName(branch.named), branch.isSplit && element("span", "faint", "split")];
    };
    const share = (/** @type {Branch} */ { total }) => [
      bar(total / profile.selection.total),
      element("span", "", profile.shareText(total)),
    ];
    const library = (/** @type {Branch} */ { owner }) => {
      const fn = profile.data.functions.at(owner);
      return [element("span", "", fn ? profile.data.modules[fn.module].name : "")];
    };
    return [
      { key: "share", title: "Share", cell: share },
      { key: "total", title: () => `${profile.pathMark}Total`, cell: (row) => time(row.total) },
      { key: "self", title: () => `${profile.pathMark}Self`, cell: (row) => time(row.self) },
      { key: "name", title: "Function", cell: name },
      { key: "library", title: "Library", cell: library },
    ];
  }

  /** @param {Branch} branch */
  #choose(branch, isFirm = false) {
    this.grid.setCurrent(this.grid.rows.indexOf(branch));
    const { kind, label } = branch.named;
    if (!kind) this.profile.state[isFirm ? "go" : "adjust"]({ function: label, file: "" });
  }

  /**
   * Opens those above it too.
   * @param {Branch} branch
   * @param {boolean} isOpen
   */
  #setOpen(branch, isOpen) {
    let open = this.#open;
    for (const at of branch.line.slice(1)) {
      const inner = open.get(at.owner) ?? new Map();
      if (at !== branch || isOpen) open.set(at.owner, inner);
      else open.delete(at.owner);
      open = inner;
    }
    this.#list(branch.path);
  }

  /** @param {string} current The path of the row to be on. */
  #list(current) {
    const root = this.profile.root();
    const rows = [];
    const waiting = [{ branch: root, open: /** @type {OpenRows | undefined} */ (this.#open) }];
    this.#opened.clear();
    for (let next; (next = waiting.pop());) {
      const { branch, open } = next;
      if (branch !== root) rows.push(branch);
      if (!open) continue;
      this.#opened.add(branch);
      for (const child of [...branch.children].reverse()) {
        waiting.push({ branch: child, open: open.get(child.owner) });
      }
    }
    this.grid.setRows(rows, "stay");
    this.grid.setCurrent(rows.indexOf(root.follow(current).branch), "stay");
  }

  /** @param {boolean} isNew The tree was turned over, or has not been shown before. */
  update(isNew) {
    const root = this.profile.root();
    if (!isNew) return this.#list(this.grid.rows[this.grid.current]?.path ?? "");
    this.#open.clear();
    let last = root;
    const most = root.tree.isInverted ? 0 : MOST_OPEN_LEVELS;
    while (last.depth < most && last.children[0]?.total > LEAST_OPEN_SHARE * root.total) {
      last = last.children[0];
    }
    this.#setOpen(last, true);
    this.grid.setCurrent(this.grid.current);
  }

  /** @param {number} owner */
  reveal(owner) {
    if (this.grid.rows[this.grid.current]?.owner === owner) return;
    const branch = this.profile.root().find(owner);
    if (branch?.parent) this.#setOpen(branch.parent, true);
    this.grid.setCurrent(branch ? this.grid.rows.indexOf(branch) : -1);
  }
}

/** @param {Profile} profile */
export function showCallTree(profile) {
  const { state } = profile;
  const tree = new CallTree(profile);
  /** @type {boolean | undefined} */
  let wasInverted;
  const update = whenChanged((/** @type {Branch} */ root) => {
    byId("tree").hidden = !root.total;
    byId("tree-empty").hidden = root.total > 0;
    tree.update(wasInverted !== root.tree.isInverted);
    wasInverted = root.tree.isInverted;
  });
  const reveal = whenChanged((/** @type {number} */ owner) => tree.reveal(owner));
  return () => {
    update(profile.root());
    if (state.get("function")) reveal(profile.chosenIndex());
  };
}
