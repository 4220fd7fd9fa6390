// The heat map: a row for each hot function, with its self time in each process.

import { button, byId, cssShare, element, fill, stepByKey, whenChanged } from "./dom.js";
import { shortName } from "./function_table.js";
import { heatTable } from "./heat_table.js";
import { counted } from "./numbers.js";

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./heat_table.js").SpreadRow & {fullest: number}} ScaledRow */

/** Up to this many processes get a cell each, with its figure. More become a strip of colour. */
const MOST_CELLS = 8;
/** Beyond this, neighbours share a stripe and it shows their maximum, so no outlier is lost. */
const MOST_STRIPES = 256;
/** A power that spreads out the shades near the maximum, where most stripes are. */
const STRIPE_CONTRAST = 1.7;
/** The opacity at which a cell's text can still be read. */
const FULLEST_CELL = 0.7;

/**
 * A gradient with a hard-edged stripe for each process.
 * @param {ScaledRow} row
 */
function stripes({ times, fullest }) {
  const count = Math.min(times.length, MOST_STRIPES);
  const edge = (/** @type {number} */ stripe) => Math.floor((stripe * times.length) / count);
  const stops = Array.from({ length: count }, (_, i) => {
    const heat = Math.max(...times.slice(edge(i), edge(i + 1))) / fullest;
    const [from, to] = [edge(i), edge(i + 1)].map((at) => cssShare(at / times.length));
    return `${heatColour(heat ** STRIPE_CONTRAST)} ${from} ${to}`;
  });
  return `linear-gradient(to right, ${stops.join()})`;
}

/** @param {number} heat From 0 to 1. */
function heatColour(heat) {
  return `rgb(var(--heat) / ${heat.toFixed(3)})`;
}

/**
 * A strip is a slider: the pointer and the arrow keys read out one process at a time.
 * @param {Profile} profile
 * @param {string[]} processes
 * @param {ScaledRow} row
 * @param {string} label
 */
function heatStrip(profile, processes, row, label) {
  const count = processes.length;
  const marker = element("i", "");
  const attributes = {
    class: "strip",
    role: "slider",
    tabindex: 0,
    style: `background-image:${stripes(row)}`,
    "aria-label": `${label} by process`,
    "aria-valuemin": 0,
    "aria-valuemax": count - 1,
  };
  const strip = element("div", attributes, marker);
  let at = row.holder;
  const point = (/** @type {number} */ process) => {
    at = process;
    const text = `${profile.timeText(row.times[at])} in ${processes[at]}`;
    marker.style.left = cssShare((at + 0.5) / count);
    strip.setAttribute("aria-valuenow", String(at));
    strip.setAttribute("aria-valuetext", text);
    return [element("b", "name", label), element("span", "", text)];
  };
  const read = (/** @type {number | null} */ process) => {
    if (process !== null) fill(byId("heat-detail"), point(process));
  };
  point(at);
  strip.addEventListener("focus", () => read(at));
  const follow = (/** @type {PointerEvent} */ { clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    read(Math.max(0, Math.min(count - 1, Math.floor(((clientX - left) / width) * count))));
  };
  strip.addEventListener("pointerdown", follow);
  strip.addEventListener("pointermove", follow);
  strip.addEventListener("keydown", (event) =>
    read(stepByKey(event, { at, count, page: count >> 3, keys: ["ArrowLeft", "ArrowRight"] })),
  );
  return element("td", "heat", strip);
}

/**
 * @param {Profile} profile
 * @param {ScaledRow} row
 */
function heatCells(profile, { times, fullest }) {
  return times.map((time) => {
    const style = `background:${heatColour((FULLEST_CELL * time) / fullest)}`;
    return element("td", "heat", element("div", { style }, profile.timeText(time)));
  });
}

/**
 * @param {Profile} profile
 * @param {string[]} processes
 * @param {ScaledRow} row
 * @param {boolean} isParallel
 */
function heatRow(profile, processes, row, isParallel) {
  const { functions } = profile.data;
  const fn = row.fn === null ? null : functions[row.fn];
  const label = fn?.label ?? (isParallel ? "Own work" : "All functions");
  const name = fn ? button("", () => profile.choose(fn), shortName(fn)) : label;
  const isStrip = processes.length > MOST_CELLS;
  const spread = isStrip ? [row.minimum, row.median, row.maximum] : [];
  const imbalance = Number.isNaN(row.imbalance) ? "–" : `${row.imbalance.toFixed(2)}×`;
  return element(
    "tr",
    "",
    element("th", { scope: "row" }, name),
    ...(isStrip ? [heatStrip(profile, processes, row, label)] : heatCells(profile, row)),
    ...spread.map((time) => element("td", "c-spread", profile.timeText(time))),
    processes.length > 1 &&
      element("td", "c-imbalance", element(row.standsOut ? "mark" : "span", "", imbalance)),
    isStrip && element("td", "c-holder", processes[row.holder]),
  );
}

/** @param {string[]} processes */
function heatHeader(processes) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const title = (kind, text) => element("th", { class: kind, scope: "col" }, text);
  const isStrip = processes.length > MOST_CELLS;
  const range = `${counted(processes.length, "process", "processes")}, ${processes[0]} to ${processes.at(-1)}`;
  return element(
    "tr",
    "",
    title("c-function", "Function"),
    ...(isStrip ? [range] : processes).map((text) => title("heat", text)),
    ...(isStrip ? ["Min", "Median", "Max"] : []).map((text) => title("c-spread", text)),
    processes.length > 1 && title("c-imbalance", "Imbalance"),
    isStrip && title("c-holder", "Max in"),
  );
}

/** @param {Profile} profile */
export function showHeatMap(profile) {
  const { state } = profile;
  const picker = /** @type {HTMLSelectElement} */ (byId("heat-scale"));
  picker.addEventListener("change", () => state.go({ shade: picker.value }));
  const hint = "Touch a strip, or use the arrow keys on it, to read one process.";
  const body = element("tbody", "");
  /** @type {ReturnType<typeof heatTable>} */
  let table = { processes: [], rows: [], isParallel: false, problem: "" };
  const build = whenChanged((/** @type {unknown} */ _, /** @type {string} */ shade) => {
    const { processes, rows, isParallel, problem } = (table = heatTable(profile));
    const isStrip = processes.length > MOST_CELLS;
    // Strips have no figures, so there the colour alone must show a row's differences.
    const isByRow = shade ? shade === "row" : isStrip;
    const largest = (/** @type {(typeof rows)[0]} */ { times }) =>
      times.reduce((most, time) => Math.max(most, time), Number.MIN_VALUE);
    const hottest = Math.max(...rows.slice(1).map(largest));
    const fullest = (/** @type {(typeof rows)[0]} */ row) =>
      isByRow || row.fn === null ? largest(row) : hottest;
    fill(
      body,
      rows.map((row) => heatRow(profile, processes, { ...row, fullest: fullest(row) }, isParallel)),
    );
    fill(byId("heat"), [element("thead", "", heatHeader(processes)), body]);
    fill(byId("heat-detail"), [element("span", "faint", hint)]);
    byId("heat-problem").textContent = problem;
    byId("heat-problem").hidden = !problem;
    byId("heat-bar").hidden = byId("heat-box").hidden = Boolean(problem);
    byId("heat-detail").hidden = !isStrip || Boolean(problem);
    byId("heat-many").hidden = picker.hidden = processes.length < 2;
    byId("heat-parallel").hidden = !isParallel;
    byId("heat-one").hidden = processes.length > 1;
    picker.value = isByRow ? "row" : "map";
  });
  return () => {
    build(profile.selection, state.get("shade"));
    table.rows.forEach(({ fn }, i) =>
      body.rows[i].classList.toggle("chosen", fn === profile.chosenIndex()),
    );
  };
}
