// A table that makes elements only for the rows in view, so that its length costs nothing.

import { element, fill, stepByKey } from "./dom.js";
import { explain } from "./shell.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key Also its cells' class, after "c-".
 * @property {string | (() => string)} title
 * @property {string} [hint] For the page's key.
 * @property {(row: Row) => import("./dom.js").Child[]} cell
 * @property {(row: Row) => number | string} [order] What it sorts by.
 */

const SPARE_ROWS = 6;

/** @template Row */
export class Grid {
  /** @type {Row[]} */
  rows = [];
  current = -1;
  /** Called when the user moves to a row; `isFirm` unless it was by an arrow key. */
  onChoose = (/** @type {Row} */ row, /** @type {boolean} */ _isFirm) =>
    this.setCurrent(this.rows.indexOf(row));
  rowClass = (/** @type {Row} */ _row) => "";
  /** @type {(row: Row) => import("./dom.js").Attributes} */
  rowAttributes = () => ({});
  /** Told of the rows in view. */
  onDraw = (/** @type {Row[]} */ _rows) => {};
  /** @type {Record<string, (row: Row) => void>} What more keys do to the current row. */
  actions = {};

  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #body = element("div", { class: "rows", role: "rowgroup" });

  /**
   * @param {HTMLElement} box
   * @param {Column<Row>[]} columns
   * @param {number} rowHeight In pixels.
   */
  constructor(box, columns, rowHeight) {
    this.box = box;
    this.columns = columns;
    this.rowHeight = rowHeight;
    this.titles = columns.map(() => element("span", ""));
    this.headers = columns.map(({ key }, i) =>
      element("div", { class: `c-${key}`, role: "columnheader" }, this.titles[i]),
    );
    this.#retitle();
    columns.forEach(({ hint }, i) => {
      if (hint) explain(`${box.getAttribute("aria-label")}: ${this.titles[i].textContent}`, hint);
    });
    this.head = element("div", { class: "head", role: "row", "aria-rowindex": 1 }, ...this.headers);
    fill(box, [this.head, this.#body]);
    box.style.setProperty("--row-height", `${rowHeight}px`);
    box.addEventListener("scroll", () => this.#draw());
    box.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  #retitle() {
    this.columns.forEach(({ title }, i) => {
      this.titles[i].textContent = typeof title === "string" ? title : title();
    });
  }

  /**
   * @param {Row[]} rows
   * @param {"top" | "stay"} scroll
   */
  setRows(rows, scroll = "top") {
    this.rows = rows;
    this.current = -1;
    this.box.setAttribute("aria-rowcount", String(rows.length + 1));
    this.#body.style.height = `${rows.length * this.rowHeight}px`;
    if (scroll === "top") this.box.scrollTop = 0;
    this.refresh();
  }

  /** Makes the titles and the rows again. */
  refresh() {
    this.#retitle();
    this.#body.replaceChildren();
    this.#drawn.clear();
    this.#draw();
  }

  /**
   * @param {number} index -1 for none.
   * @param {"nearest" | "centre" | "stay"} scroll A distant row is centred even for "nearest".
   */
  setCurrent(index, scroll = "nearest") {
    this.current = index;
    const top = index * this.rowHeight;
    const slack = this.box.clientHeight - this.head.offsetHeight - this.rowHeight;
    const nearest = Math.min(top, Math.max(this.box.scrollTop, top - slack));
    const centre = top - this.rowHeight * Math.floor(slack / 2 / this.rowHeight);
    const isFar = Math.abs(nearest - this.box.scrollTop) > 2 * this.rowHeight;
    if (index >= 0 && scroll !== "stay")
      this.box.scrollTop = scroll === "centre" || isFar ? centre : nearest;
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.target !== this.box) return;
    if (Object.hasOwn(this.actions, event.key) && this.current >= 0 && !event.altKey) {
      event.preventDefault();
      return this.actions[event.key](this.rows[this.current]);
    }
    const page = Math.max(1, Math.floor(this.box.clientHeight / this.rowHeight) - 2);
    const count = this.rows.length;
    const to = stepByKey(event, { at: this.current, count, page, keys: ["ArrowUp", "ArrowDown"] });
    if (to !== null) this.onChoose(this.rows[to], false);
  }

  /** @param {number} index */
  #makeRow(index) {
    const row = this.rows[index];
    const cells = this.columns.map(({ key, cell }) =>
      element("div", { class: `c-${key}`, role: "gridcell" }, ...cell(row)),
    );
    const attributes = {
      id: `${this.box.id}-${index}`,
      class: `row ${this.rowClass(row)}`,
      role: "row",
      style: `top:${index * this.rowHeight}px`,
      "aria-rowindex": index + 2,
      ...this.rowAttributes(row),
    };
    const made = element("div", attributes, ...cells);
    made.addEventListener("click", () => this.onChoose(row, true));
    return made;
  }

  /** Rows that stay in view keep their elements, and with them any selected text. */
  #draw() {
    const { scrollTop, clientHeight } = this.box;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const last = Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS;
    for (const [index, row] of this.#drawn) {
      if (index >= first && index <= last) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    for (let index = Math.min(last, this.rows.length - 1); index >= first; index--) {
      const row = this.#drawn.get(index) ?? this.#makeRow(index);
      if (!row.parentNode) this.#body.insertBefore(row, this.#drawn.get(index + 1) ?? null);
      this.#drawn.set(index, row);
      row.setAttribute("aria-selected", String(index === this.current));
    }
    const active = this.#drawn.get(this.current)?.id;
    if (active) this.box.setAttribute("aria-activedescendant", active);
    else this.box.removeAttribute("aria-activedescendant");
    this.onDraw(this.rows.slice(Math.floor(scrollTop / this.rowHeight), last - SPARE_ROWS));
  }
}
