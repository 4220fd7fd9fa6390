// The chosen function of a comparison: its figures, each trial's value, its callers and callees.

import { badgesOf, growthText, sideText } from "./diff_data.js";
import { button, byId, cssShare, element, figureItem, fill, whenChanged } from "./dom.js";
import { shortName, wholeName } from "./function_table.js";
import { counted, signed } from "./numbers.js";

/** @typedef {import("./diff_data.js").Compared} Compared */
/** @typedef {import("./diff_data.js").Measure} Measure */
/** @typedef {import("./diff_paths.js").SidePaths} SidePaths */

const MOST_NEIGHBOURS = 30;

/** @param {string[][]} figures Each one's title and text. */
function figureList(figures) {
  return element("dl", "figures", ...figures.map(([title, text]) => figureItem(title, text)));
}

/**
 * A dot for each trial on one scale from 0, and under them the same as text.
 * @param {import("./diff_data.js").DiffData} data
 * @param {Compared} row
 * @param {Measure} measure
 */
function trialValues(data, row, { key, text }) {
  const trials = data.trials.filter((trial) => trial[key].length);
  const total = trials[0]?.[key].length - 1;
  const at = row === data.total ? total : row.index;
  if (row[key].difference === null || (row !== data.total && at >= total)) return null;
  const most = trials.reduce((largest, trial) => Math.max(largest, trial[key][at]), 0);
  if (!most) return null;
  const sides = ["Base", "New"].map((title, side) => {
    const values = trials.filter((trial) => trial.side === side).map((trial) => trial[key][at]);
    const dots = values.map((value) => element("i", { style: `left:${cssShare(value / most)}` }));
    return element(
      "div",
      "",
      element("span", "faint", `${title} trials`),
      element("span", { class: "dots", "aria-hidden": true }, ...dots),
      element("span", "values", values.map(text).join(", ")),
    );
  });
  return element("div", `trials of-${key}`, ...sides);
}

/**
 * @param {SidePaths} paths
 * @param {Compared} row
 * @param {Measure} measure
 */
function measureSection({ data }, row, measure) {
  const change = row[measure.key];
  const isNoise = Boolean(change.difference) && !change.isClear;
  return [
    element("h3", "", measure.title, isNoise && element("span", "", "within the noise")),
    figureList([
      ["Base", sideText(measure, "base", row)],
      ["New", sideText(measure, "new", row)],
      ["Growth", growthText(change, true)],
    ]),
    trialValues(data, row, measure),
  ];
}

/**
 * @param {SidePaths} paths
 * @param {Compared} row
 * @param {Measure} measure
 * @param {import("./state.js").State} state
 */
function pathSections(paths, { index }, { text }, state) {
  const lists = /** @type {const} */ (["callers", "callees"]).flatMap((side) => {
    const all = paths.neighbours(index, side);
    const items = all.slice(0, MOST_NEIGHBOURS).map(({ owner, base, now }) => {
      const named = paths.stacks.owners[owner];
      const choose = () => {
        state.go({ function: named.label });
        byId("chosen").focus({ preventScroll: true });
      };
      const item = button(
        { class: "neighbour", disabled: named.kind ? "" : null },
        choose,
        shortName(named),
        element("span", "faint", `${text(base)} → ${text(now)}`),
        element("span", "c-time", signed(now - base, text)),
      );
      return element("li", "", item);
    });
    const part = all.length > items.length && `the ${items.length} that changed most`;
    return [
      element("h3", "", counted(all.length, side.slice(0, -1)), element("span", "", part)),
      element("ul", { id: side, "aria-label": side }, ...items),
    ];
  });
  const [base, now] = paths.totals.map((totals) => totals[index]);
  return [
    element("h3", "", "With callees", element("span", "", paths.mark && "estimated")),
    figureList([
      ["Base", text(base)],
      ["New", text(now)],
      ["Change", signed(paths.changeOf(index), text)],
    ]),
    ...lists,
  ];
}

/**
 * @param {SidePaths} paths
 * @param {Measure[]} measures
 * @param {{state: import("./state.js").State, chosen: () => Compared | undefined}} choice
 */
export function showCompared(paths, measures, { state, chosen }) {
  const describe = whenChanged((/** @type {Compared} */ row) => {
    const place = [row.file, row.module].filter(Boolean).join(" in ");
    const hasPaths = paths.isKnown && row !== paths.data.total;
    fill(byId("chosen"), [
      element(
        "div",
        "about",
        element("h2", "name", row.label),
        element("p", "remark", place, " ", ...badgesOf(row)),
        wholeName(row),
      ),
      ...measures.flatMap((measure) => measureSection(paths, row, measure)),
      ...(hasPaths ? pathSections(paths, row, measures[0], state) : []),
    ]);
    byId("chosen").scrollTop = 0;
  });
  state.watch(() => describe(chosen() ?? paths.data.total));
}
