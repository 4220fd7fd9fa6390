// The page of a comparison, from the data that diff_html.c writes.

import { button, byId, cssShare, element, fill, whenChanged } from "./dom.js";
import { NAME_COLUMN, shortName, showFunctionTable, wholeName } from "./function_table.js";
import { counted, countText, percentText, signed, timeFormat } from "./numbers.js";
import { openPage, showDiagnostics, showHeader } from "./shell.js";

/**
 * @typedef {object} DiffData
 * @property {string} unit
 * @property {true} [isShare] Times are shares of the whole, from 0 to 1.
 * @property {"pass" | "regression" | "inconclusive"} verdict
 * @property {string | null} verdictSentence Null if there is no gate.
 * @property {string} baseName
 * @property {string} newName
 * @property {string[]} explanations
 * @property {Compared} total
 * @property {Compared[]} functions Regressions first, then the largest changes.
 * @property {number} leftOut By --limit.
 * @property {import("./shell.js").Diagnostic[]} diagnostics
 */

/**
 * @typedef {object} Compared
 * @property {string} label
 * @property {string} name
 * @property {string | null} place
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
/** @typedef {import("./state.js").State} State */

const LARGEST_CHANGES = 6;

/** @param {Change} change */
function toneOf({ difference, isClear }) {
  return !isClear || !difference ? "unclear" : difference > 0 ? "grew" : "shrank";
}

/**
 * @param {Change} change
 * @param {Measure} measure
 */
function differenceText({ difference, uncertainty }, { text }) {
  if (difference === null) return "–";
  return signed(difference, text) + (uncertainty ? ` ± ${text(uncertainty)}` : "");
}

/** @param {Change} change */
function growthText({ growth, growthUncertainty }, withUncertainty = false) {
  if (growth === null) return "–";
  const margin = withUncertainty && growthUncertainty ? ` ± ${percentText(growthUncertainty)}` : "";
  return signed(growth, percentText) + margin;
}

/** @param {Compared} row */
function badgesOf({ presence, time, calls }) {
  return [
    time.isRegression ? element("span", "badge regression", "regression") : null,
    calls.isRegression ? element("span", "badge regression", "calls regression") : null,
    presence && element("span", "badge note", presence),
  ];
}

/**
 * The size of a change, with its confidence interval across the end.
 * @param {Change} change
 * @param {number} scale The size that fills the bar.
 */
function changeBar(change, scale) {
  const size = Math.abs(change.difference ?? 0) / scale;
  const margin = (change.uncertainty ?? 0) / scale;
  const low = Math.max(0, size - margin);
  const interval = `left:${cssShare(low)};width:${cssShare(size + margin - low)}`;
  return element(
    "span",
    { class: `change-bar ${toneOf(change)}`, "aria-hidden": true },
    element("i", { style: `width:${cssShare(size)}` }),
    margin > 0 && element("b", { style: interval, class: margin > size ? "spans-zero" : null }),
  );
}

/**
 * @param {DiffData} data
 * @param {Measure} measure
 * @param {State} state
 */
function showLargestChanges(data, measure, state) {
  const differenceOf = (/** @type {Compared} */ row) => row[measure.key].difference ?? 0;
  const [grew, shrank] = [1, -1].map((sign) =>
    data.functions
      .filter((row) => sign * differenceOf(row) > 0)
      .sort((a, b) => sign * (differenceOf(b) - differenceOf(a)))
      .slice(0, LARGEST_CHANGES),
  );
  const reach = (/** @type {Compared} */ row) =>
    Math.abs(differenceOf(row)) + (row[measure.key].uncertainty ?? 0);
  const scale = Math.max(...[...grew, ...shrank].map(reach));
  for (const [id, rows] of Object.entries({ grew, shrank })) {
    const items = rows.map((row) =>
      button(
        "neighbour",
        () => state.go({ function: row.label }),
        shortName(row),
        changeBar(row[measure.key], scale),
        element(
          "span",
          `c-change ${toneOf(row[measure.key])}`,
          differenceText(row[measure.key], measure),
        ),
      ),
    );
    byId(`${id}-measure`).textContent = measure.title;
    fill(
      byId(id),
      items.length
        ? items.map((item) => element("li", "", item))
        : [element("li", "none", "Nothing")],
    );
  }
}

/**
 * @param {Measure} measure
 * @param {"base" | "new"} side
 * @param {Compared} row
 */
function sideText({ key, text }, side, row) {
  const value = row[key][side];
  return value === null || row.presence === (side === "base" ? "new" : "vanished")
    ? "–"
    : text(value);
}

/**
 * @param {Measure[]} measures
 * @returns {(import("./grid.js").Column<Compared> | false)[]}
 */
function diffColumns([measure, second]) {
  /** @type {(key: string, title: string, of: Measure) => import("./grid.js").Column<Compared>} */
  const growth = (key, title, of) => ({
    key,
    title,
    cell: (row) => [element("span", toneOf(row[of.key]), growthText(row[of.key]))],
    order: (row) => row[of.key].growth ?? (row[of.key].difference ? Infinity : 0),
  });
  /** @type {(side: "base" | "new", title: string) => import("./grid.js").Column<Compared>} */
  const figure = (side, title) => ({
    key: side,
    title,
    cell: (row) => [sideText(measure, side, row)],
    order: (row) => row[measure.key][side] ?? 0,
  });
  return [
    { ...NAME_COLUMN, cell: (row) => [...NAME_COLUMN.cell(row), ...badgesOf(row)] },
    figure("base", "Base"),
    figure("new", "New"),
    {
      key: "change",
      title: "Change",
      hint: `In ${measure.title}, with its 95% confidence interval`,
      cell: ({ [measure.key]: change }) => [
        element("span", toneOf(change), differenceText(change, measure)),
      ],
      order: (row) => row[measure.key].difference ?? 0,
    },
    growth("growth", "Growth", measure),
    Boolean(second) && growth("calls", "In calls", second),
  ];
}

/**
 * @param {Compared} row
 * @param {Measure[]} measures
 */
function describeCompared(row, measures) {
  const sections = measures.flatMap((measure) => {
    const change = row[measure.key];
    const figures = [
      ["Base", sideText(measure, "base", row)],
      ["New", sideText(measure, "new", row)],
      ["Growth", growthText(change, true)],
    ].map(([title, text]) => element("div", "", element("dt", "", title), element("dd", "", text)));
    const isNoise = Boolean(change.difference) && !change.isClear;
    return [
      element("h3", "", measure.title, isNoise && element("span", "", "within the noise")),
      element("dl", "figures", ...figures),
    ];
  });
  return [
    element(
      "div",
      "about",
      element("h2", "name", row.label),
      element("p", "remark", row.place, " ", ...badgesOf(row)),
      wholeName(row),
    ),
    ...sections,
  ];
}

/**
 * Time and calls, or the one of them that both sides have.
 * @param {DiffData} data
 */
function measuresOf({ total, unit, isShare }) {
  const decimals = Math.max(total.time.base ?? 0, total.time.new ?? 0) < 10 ? 3 : 2;
  /** @type {Measure[]} */
  const all = [
    isShare
      ? { key: "time", title: "share of the time", text: percentText }
      : { key: "time", title: "self time", text: timeFormat(unit, decimals) },
    { key: "calls", title: "calls", text: countText },
  ];
  const known = all.filter(({ key }) => total[key].difference !== null);
  return known.length ? known : all.slice(0, 1);
}

/**
 * The first measure in which something regressed, so that the page leads with the verdict's cause.
 * @param {DiffData} data
 * @param {Measure[]} measures
 */
function measureToLeadWith({ total, functions }, measures) {
  const rows = [total, ...functions];
  return measures.find(({ key }) => rows.some((row) => row[key].isRegression)) ?? measures[0];
}

/**
 * @param {DiffData} data
 * @param {Measure[]} measures
 */
function showVerdict(data, [measure, second]) {
  const { total, leftOut, verdictSentence } = data;
  const name = (/** @type {string} */ path) => path.replace(/\/+$/, "").split("/").at(-1);
  const isSameName = name(data.baseName) === name(data.newName);
  const [base, now] = [data.baseName, data.newName].map((path) => (isSameName ? path : name(path)));
  showHeader(`${base} → ${now}`, `Comparison of ${measure.title}, per trial`, [
    ["Base", sideText(measure, "base", total)],
    ["New", sideText(measure, "new", total)],
    ["Change", growthText(total[measure.key], true)],
    Boolean(second) && ["In calls", growthText(total.calls, true)],
  ]);
  const noGate = "No verdict: give --fail-over or --fail-calls-over to get one.";
  const remarks = [
    ...data.explanations.map((sentence) => sentence.replace("+/-", "±")),
    "Grey changes are within the noise.",
    leftOut ? `--limit left out ${counted(leftOut, "function")}.` : "",
  ];
  const widest = Math.max(total[measure.key].base ?? 0, total[measure.key].new ?? 0);
  byId("page").style.setProperty("--time-digits", String(measure.text(widest).length + 2));
  byId("verdict").classList.add(verdictSentence ? data.verdict : "no-gate");
  fill(byId("verdict"), [
    element("h2", "", verdictSentence ?? noGate),
    element("p", "", remarks.join(" ")),
  ]);
}

openPage((/** @type {DiffData} */ data, state) => {
  const measures = measuresOf(data);
  const chosen = () =>
    data.functions.find(({ label }) => label === state.get("function")) ?? data.functions.at(0);
  showVerdict(data, measures);
  showDiagnostics(data.diagnostics);
  showLargestChanges(data, measureToLeadWith(data, measures), state);
  showFunctionTable(state, {
    rows: data.functions,
    columns: diffColumns(measures),
    usualSort: "",
    place: (row) => row.place?.split("/").at(-1) ?? "",
    chosen,
  });
  const describe = whenChanged((/** @type {Compared} */ row) =>
    fill(byId("chosen"), describeCompared(row, measures)),
  );
  state.watch(() => describe(chosen() ?? data.total));
});
