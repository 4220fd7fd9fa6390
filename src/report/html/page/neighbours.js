// The chosen function: its figures, its callers and its callees.

import { bar, button, byId, element, figureItem, fill, whenChanged } from "./dom.js";
import { shortName, wholeName } from "./function_table.js";
import { capitalized, counted, countText } from "./numbers.js";

/** @typedef {import("./profile_data.js").Fn} Fn */
/** @typedef {import("./profile_data.js").Profile} Profile */

const NEIGHBOURS_AT_FIRST = 100;

/**
 * @param {Profile} profile
 * @param {Fn} fn
 * @param {import("./profile_data.js").Neighbour} neighbour
 */
function neighbourItem(profile, fn, { owner, calls, time }) {
  const other = profile.data.functions.at(owner);
  const inner =
    other === fn ? "recursion" : fn.cycle !== null && fn.cycle === other?.cycle && "in cycle";
  const choose = () => {
    if (other) profile.choose(other);
    byId("chosen").focus({ preventScroll: true });
  };
  const item = button(
    { class: "neighbour", disabled: other ? null : "" },
    choose,
    shortName(profile.stacks.owners[owner]),
    profile.hasCalls && element("span", "c-calls", calls ? `${profile.callsText(calls)}×` : "–"),
    bar(inner ? 0 : Math.min(time / fn.total, 1)),
    element("span", inner || !time ? "c-time faint" : "c-time", inner || profile.timeText(time)),
  );
  return element("li", "", item);
}

/**
 * @param {Profile} profile
 * @param {Fn} fn
 * @param {"callers" | "callees"} side
 */
function neighbourSection(profile, fn, side) {
  const all = profile.neighbours(fn, side);
  const list = element("ul", { id: side, "aria-label": side });
  const show = (/** @type {number} */ count) => {
    const rest = all.length - count;
    const showRest = () => {
      show(all.length);
      list.children[count].querySelector("button")?.focus();
    };
    fill(list, [
      ...all.slice(0, count).map((neighbour) => neighbourItem(profile, fn, neighbour)),
      rest > 0 && element("li", "none", button("link", showRest, `Show ${countText(rest)} more`)),
      !all.length && element("li", "none", "None recorded"),
    ]);
  };
  show(NEIGHBOURS_AT_FIRST);
  const basis = { "": "time measured", "≥": "time at least", "~": "time estimated" }[
    profile.callMark
  ];
  const title = counted(all.length, side.slice(0, -1));
  return [element("h3", "", title, all.length > 0 && element("span", "", basis ?? "")), list];
}

/**
 * @param {Profile} profile
 * @param {Fn} fn
 */
function chosenFigures(profile, fn) {
  const { timeText, selfMark, totalMark } = profile;
  const error = profile.errorOf(fn);
  const calls = [
    fn.calls && profile.callsText(fn.calls),
    fn.selfCalls && `+ ${profile.callsText(fn.selfCalls)} to itself`,
  ];
  const total = [`${totalMark}Total`, timeText(fn.total), profile.shareText(fn.total)];
  const figures = [
    [
      `${selfMark}Self`,
      fn.isLeftOut ? "left out" : profile.selfText(fn),
      error > 0 && `± ${timeText(error)}`,
    ],
    ...(profile.data.hasTotals ? [total] : []),
    ...(profile.hasCalls && (calls[0] || calls[1]) ? [["Calls", ...calls]] : []),
  ];
  return element(
    "dl",
    "figures",
    ...figures.map(([title, value, detail]) =>
      figureItem(title || "", value || "0", " ", detail ? element("small", "", detail) : null),
    ),
  );
}

/**
 * @param {Profile} profile
 * @param {"function" | "library"} noun
 * @param {string} name
 */
function narrowButtons(profile, noun, name) {
  return /** @type {const} */ (["focus", "hide"]).map((verb) => {
    const narrow = () => {
      profile.narrow({ verb, noun, name });
      byId("chosen").focus({ preventScroll: true });
    };
    return button(
      { class: "small", id: `${verb}-${noun}` },
      narrow,
      `${capitalized(verb)} ${noun}`,
    );
  });
}

/**
 * @param {Profile} profile
 * @param {Fn} fn
 */
function aboutFunction(profile, fn) {
  const library = profile.data.modules[fn.module];
  const openSource = () => {
    profile.choose(fn, { view: "source" });
    byId("views").scrollIntoView({ block: "nearest" });
    byId("source-tab").focus({ preventScroll: true });
  };
  const cycle = "It is in a cycle of calls, so its total leaves out the cycle's other members.";
  return element(
    "div",
    "about",
    element("h2", "name", fn.label),
    element(
      "p",
      "remark",
      fn.file !== null && button("link", openSource, profile.placeText(fn)),
      fn.file !== null && " in ",
      element("span", { id: "library" }, library.name),
    ),
    wholeName(fn),
    chosenFigures(profile, fn),
    fn.cycle !== null && element("p", "remark", cycle),
    element(
      "div",
      "actions",
      ...narrowButtons(profile, "function", fn.label),
      ...(library.isProgram ? [] : narrowButtons(profile, "library", library.name)),
    ),
  );
}

/** @param {Profile} profile */
export function showNeighbours(profile) {
  const box = byId("chosen");
  const draw = whenChanged((/** @type {Fn | undefined} */ fn, /** @type {unknown} */ _) => {
    const why = profile.rows.length ? "Choose a function." : "There are no samples and no calls.";
    if (!fn) return fill(box, [element("p", "empty", why)]);
    fill(box, [
      aboutFunction(profile, fn),
      ...neighbourSection(profile, fn, "callers"),
      ...neighbourSection(profile, fn, "callees"),
    ]);
    box.scrollTop = 0;
  });
  profile.state.watch(() => draw(profile.chosen(), profile.selection));
}
