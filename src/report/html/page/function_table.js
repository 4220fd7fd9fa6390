// The table of functions on both pages: searching, sorting and choosing.

import { button, byId, element, fill, whenChanged } from "./dom.js";
import { Grid } from "./grid.js";
import { counted, countText } from "./numbers.js";
import { tell } from "./shell.js";

/** @typedef {{label: string, name: string}} Named */

const TABLE_ROW_HEIGHT = 28;
/** The last component if it is short, or else the last few characters. */
const KEPT_ENDING = /(?<=.{16})(::[^:]{1,22}|.{14})$/u;

/**
 * The rows whose names and places hold every word of the search, in any case and order.
 * @template {Named} Row
 * @param {Row[]} rows
 * @param {string} search
 * @param {(row: Row) => string[]} places
 */
export function matchingRows(rows, search, places) {
  const words = search.split(/\s+/).filter(Boolean);
  const patterns = words.map((word) => new RegExp(word.replace(/[^\w]/g, "\\$&"), "i"));
  return rows.filter((row) => {
    const texts = [row.label, row.name, ...places(row)];
    return patterns.every((pattern) => texts.some((text) => pattern.test(text)));
  });
}

/**
 * @template {Named} Row
 * @param {Row[]} rows
 * @param {string} text A label, or else a whole name.
 */
export function functionNamed(rows, text) {
  return rows.find(({ label }) => label === text) ?? rows.find(({ name }) => name === text);
}

/**
 * Returns a function that gives the row that the URL names, or `usual` if it names none. The page
 * says so if there is no row of that name.
 * @template {Named} Row
 * @param {import("./state.js").State} state
 * @param {Row[]} rows
 */
export function chosenFinder(state, rows) {
  /** @type {Row | undefined} */
  let found;
  const find = whenChanged((/** @type {string} */ name) => {
    found = name ? functionNamed(rows, name) : undefined;
    tell("function", name && !found ? `This page has no function ${name}.` : "");
  });
  state.watch(() => find(state.get("function")));
  return (/** @type {Row | undefined} */ usual) => (state.get("function") ? found : usual);
}

/**
 * The label, which loses its middle if it does not fit: a method's own name is at the end.
 * @param {Named} row
 */
export function shortName({ label, name }) {
  const cut = label.match(KEPT_ENDING)?.index ?? label.length;
  const parts = [label.slice(0, cut), label.slice(cut)].map((part) => element("span", "", part));
  return element("span", { class: "name parted", title: name }, ...parts);
}

/**
 * The name in full: one line of it, until it is opened.
 * @param {Named} row
 */
export function wholeName({ label, name }) {
  return name !== label && element("details", "whole-name", element("summary", "", name));
}

/** @type {import("./grid.js").Column<Named>} */
export const NAME_COLUMN = {
  key: "name",
  title: "Function",
  cell: (row) => [shortName(row)],
  order: (row) => row.label.toLowerCase(),
};

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number | string} order
 * @param {number} direction
 */
function sortedRows(rows, order, direction) {
  return rows
    .map((row) => ({ row, key: order(row) }))
    .sort((a, b) => (a.key < b.key ? -direction : a.key > b.key ? direction : 0))
    .map(({ row }) => row);
}

/** @param {import("./state.js").State} state */
function connectSearchBox(state) {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  box.addEventListener("input", () => state.adjust({ search: box.value }));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    state.adjust({ full: "" });
    box.focus();
    box.select();
  });
  state.watch(() => {
    if (box.value !== state.get("search")) box.value = state.get("search");
  });
  return box;
}

/**
 * "sort" in the URL is a column's key, after a minus sign for largest first.
 * @template Row
 * @param {Grid<Row>} grid
 * @param {import("./state.js").State} state
 * @param {() => string} currentSort
 */
function connectHeaders(grid, state, currentSort) {
  grid.columns.forEach(({ key, order }, i) => {
    if (!order) return;
    const sort = () => {
      const isText = grid.rows.length > 0 && typeof order(grid.rows[0]) === "string";
      const [first, second] = isText ? [key, `-${key}`] : [`-${key}`, key];
      state.go({ sort: currentSort() === first ? second : first });
    };
    fill(grid.headers[i], [button("", sort, grid.titles[i])]);
    state.watch(() => {
      const ways = { [key]: "ascending", [`-${key}`]: "descending" };
      const way = Object.hasOwn(ways, currentSort()) ? ways[currentSort()] : "none";
      grid.headers[i].setAttribute("aria-sort", way);
    });
  });
}

/**
 * @template {Named} Row
 * @param {import("./state.js").State} state
 * @param {object} table
 * @param {() => Row[]} table.rows The same array until the figures change.
 * @param {(import("./grid.js").Column<Row> | false)[]} table.columns
 * @param {string} table.usualSort The order that `rows` are in, if a column shows it.
 * @param {(row: Row) => string[]} table.places Searched as well as the name.
 * @param {() => Row | undefined} table.chosen
 */
export function showFunctionTable(state, { rows, columns, usualSort, places, chosen }) {
  const shown = columns.filter((column) => column !== false);
  const grid = new Grid(byId("functions"), shown, TABLE_ROW_HEIGHT);
  grid.onChoose = (row, isFirm) =>
    state[isFirm ? "go" : "adjust"]({ function: row.label, file: "" });
  connectHeaders(grid, state, () => state.get("sort") || usualSort);
  connectSearchBox(state).addEventListener("keydown", (event) => {
    if ((event.key !== "Enter" && event.key !== "ArrowDown") || !grid.rows.length) return;
    event.preventDefault();
    grid.onChoose(grid.rows[0], true);
    grid.box.focus();
  });

  let sorted = rows();
  const sort = whenChanged((/** @type {Row[]} */ all, /** @type {string} */ by) => {
    const order = shown.find(({ key }) => key === by.replace("-", ""))?.order;
    sorted = order ? sortedRows(all, order, by.startsWith("-") ? -1 : 1) : all;
  });
  let latestSort = state.get("sort");
  const list = whenChanged((/** @type {Row[]} */ all, /** @type {string} */ search) => {
    grid.setRows(search ? matchingRows(all, search, places) : all);
    // A new order is read from the top. Otherwise the user's function stays in view.
    const follows = state.get("function") && latestSort === state.get("sort");
    latestSort = state.get("sort");
    grid.setCurrent(grid.rows.indexOf(/** @type {Row} */ (chosen())), follows ? "nearest" : "stay");
    const whole = counted(all.length, "function");
    byId("count").textContent = search ? `${countText(grid.rows.length)} of ${whole}` : whole;
  });
  const choose = whenChanged((/** @type {Row | undefined} */ row) =>
    grid.setCurrent(row ? grid.rows.indexOf(row) : -1, state.get("function") ? "nearest" : "stay"),
  );
  state.watch(() => {
    sort(rows(), state.get("sort"));
    list(sorted, state.get("search"));
    choose(chosen());
  });
}
