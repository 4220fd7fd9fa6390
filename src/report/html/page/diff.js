// The page of a comparison.

import { showCompared } from "./diff_chosen.js";
import { badgesOf, differenceText, growthText, sideText, toneOf } from "./diff_data.js";
import { showDiffFlame, SidePaths } from "./diff_paths.js";
import { button, byId, cssShare, element, fill } from "./dom.js";
import { chosenFinder, NAME_COLUMN, shortName, showFunctionTable } from "./function_table.js";
import { counted, countText, percentText, signed, timeFormat } from "./numbers.js";
import { openPage, showDiagnostics, showHeader } from "./shell.js";
import { showViews } from "./views.js";

/** @typedef {import("./diff_data.js").DiffData} DiffData */
/** @typedef {import("./diff_data.js").Compared} Compared */
/** @typedef {import("./diff_data.js").Change} Change */
/** @typedef {import("./diff_data.js").Measure} Measure */
/** @typedef {import("./state.js").State} State */

const MOST_REASONS = 4;
const LARGEST_CHANGES = 8;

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
      .slice(0, data.listed)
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
 * @param {Measure[]} measures
 * @param {SidePaths} paths
 * @returns {(import("./grid.js").Column<Compared> | false)[]}
 */
function diffColumns([measure, second], paths) {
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
      hint: `In ${measure.title}, with its 95% confidence interval.`,
      cell: ({ [measure.key]: change }) => [
        element("span", toneOf(change), differenceText(change, measure)),
      ],
      order: (row) => row[measure.key].difference ?? 0,
    },
    growth("growth", "Growth", measure),
    paths.isKnown && {
      key: "total",
      title: `${paths.mark}With callees`,
      hint: "The change in its time with all that it calls. It is not tested against the noise.",
      cell: ({ index }) => [signed(paths.changeOf(index), measure.text)],
      order: ({ index }) => paths.changeOf(index),
    },
    Boolean(second) && growth("calls", "In calls", second),
  ];
}

/**
 * Time and calls, or the one of them that both sides have.
 * @param {DiffData} data
 */
function measuresOf({ total, unit, isShare }) {
  const largest = Math.max(total.time.base ?? 0, total.time.new ?? 0);
  const decimals = largest < 10 ? 3 : largest < 10000 ? 2 : 0;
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
function showTitle({ total, baseName, newName, baseProgram, newProgram }, [measure, second]) {
  const name = (/** @type {string} */ path) => path.replace(/\/+$/, "").split("/").at(-1);
  const isSameName = name(baseName) === name(newName);
  const files = [baseName, newName].map((path) => (isSameName ? path : name(path)));
  const programs = new Set([baseProgram ?? files[0], newProgram ?? files[1]]);
  showHeader([...programs].join(" → "), `Comparison of ${measure.title}, per trial`, [
    ["Base", sideText(measure, "base", total)],
    ["New", sideText(measure, "new", total)],
    ["Change", growthText(total[measure.key], true)],
    Boolean(second) && ["In calls", growthText(total.calls, true)],
  ]);
  const widest = Math.max(total[measure.key].base ?? 0, total[measure.key].new ?? 0);
  byId("page").style.setProperty("--time-digits", String(measure.text(widest).length + 2));
}

/**
 * What broke which rule.
 * @param {DiffData} data
 * @param {Measure[]} measures
 * @param {State} state
 */
function regressionItems(data, measures, state) {
  const rules = {
    time: `--fail-over=${data.timeThreshold}`,
    calls: `--fail-calls-over=${data.callsThreshold}`,
  };
  const found = [...data.functions, data.total, data.elapsed].flatMap((row) =>
    measures.filter(({ key }) => row[key].isRegression).map((measure) => ({ row, measure })),
  );
  const items = found.slice(0, MOST_REASONS).map(({ row, measure }) => {
    const change = row[measure.key];
    const isFunction = row !== data.total && row !== data.elapsed;
    const size =
      change.growth === null ? "from nothing" : `by ${growthText(change, true).slice(1)}`;
    const what = isFunction || measure.key === "calls" ? measure.title : "time";
    return element(
      "li",
      "",
      isFunction
        ? button("link name", () => state.go({ function: row.label }), row.label)
        : element("b", "", row.label),
      `: ${what} grew ${size}, past `,
      element("code", "", rules[measure.key]),
    );
  });
  const rest = found.length - items.length;
  return [...items, rest > 0 && element("li", "", `and ${countText(rest)} more`)];
}

/**
 * @param {DiffData} data
 * @param {Measure[]} measures
 * @param {State} state
 */
function showVerdict(data, measures, state) {
  const { leftOut, verdict, verdictSentence } = data;
  const remarks = [
    ...data.explanations.map((sentence) => sentence.replace("+/-", "±")),
    "Grey changes are within the noise.",
    leftOut ? `--limit left out ${counted(leftOut, "function")}.` : "",
  ];
  byId("verdict").classList.add(verdict ?? "no-gate");
  fill(byId("verdict"), [
    verdict && element("h2", "", verdictSentence),
    verdict === "regression" && element("ul", "", ...regressionItems(data, measures, state)),
    element("p", "", remarks.join(" ")),
  ]);
}

openPage((/** @type {DiffData} */ data, state) => {
  data.functions.forEach((row, i) => (row.index = i));
  const measures = measuresOf(data);
  const paths = new SidePaths(data);
  const callsOthers = (/** @type {Compared} */ row) => !data.leftOut && paths.hasTime(row.index);
  const rows = data.functions.filter((row) => row.index < data.listed || callsOthers(row));
  const find = chosenFinder(state, data.functions);
  const chosen = () => find(rows.at(0));
  const places = (/** @type {Compared} */ row) => [row.file?.split("/").at(-1) ?? "", row.module];
  showTitle(data, measures);
  showVerdict(data, measures, state);
  showDiagnostics(data.diagnostics);
  showLargestChanges(data, measureToLeadWith(data, measures), state);
  byId("flame-tab").hidden = !paths.isKnown;
  const flame = paths.isKnown && showDiffFlame(paths, measures[0], { state, chosen, places });
  showViews(state, { changes: () => {}, ...(flame && { flame }) });
  showFunctionTable(state, {
    rows: () => rows,
    columns: diffColumns(measures, paths),
    usualSort: "",
    places,
    chosen,
  });
  showCompared(paths, measures, { state, chosen });
});
