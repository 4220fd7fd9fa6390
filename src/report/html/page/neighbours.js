// The chosen function: its figures, its callers and its callees.

import { bar, button, byId, element, fill, whenChanged } from "./dom.js";
import { shortName, wholeName } from "./function_table.js";
import { counted, countText } from "./numbers.js";

/** @typedef {import("./profile_data.js").Fn} Fn */
/** @typedef {import("./profile_data.js").Profile} Profile */

const NEIGHBOURS_AT_FIRST = 100;

/**
 * @param {Profile} profile
 * @param {Fn} fn
 * @param {import("./profile_data.js").Neighbour} neighbour
 */
function neighbourItem(profile, fn, { fn: other, calls, time }) {
  const inner =
    other === fn ? "recursion" : fn.cycle !== null && fn.cycle === other.cycle && "in cycle";
  const choose = () => {
    profile.choose(other);
    byId("chosen").focus({ preventScroll: true });
  };
  const item = button(
    "neighbour",
    choose,
    shortName(other),
    profile.hasCalls && element("span", "c-calls", calls ? `${countText(calls)}×` : "–"),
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
  const basis = profile.data.isMeasured ? "time measured" : "time estimated from calls";
  const title = counted(all.length, side.slice(0, -1));
  return [element("h3", "", title, all.length > 0 && element("span", "", basis)), list];
}

/**
 * @param {Profile} profile
 * @param {Fn} fn
 */
function chosenFigures(profile, fn) {
  const { timeText, roughly } = profile;
  const calls = [
    fn.calls && countText(fn.calls),
    fn.selfCalls && `+ ${countText(fn.selfCalls)} to itself`,
  ];
  const total = [`${roughly}Total`, timeText(fn.total), profile.shareText(fn.total)];
  const figures = [
    [
      "Self",
      fn.isLeftOut ? "left out" : timeText(fn.self),
      fn.error > 0 && `± ${timeText(fn.error)}`,
    ],
    ...(profile.data.hasTotals ? [total] : []),
    ...(calls[0] || calls[1] ? [["Calls", ...calls]] : []),
  ];
  const items = figures.map(([title, value, detail]) =>
    element(
      "div",
      "",
      element("dt", "", title || ""),
      element("dd", "", value || "0", " ", detail ? element("small", "", detail) : null),
    ),
  );
  return element("dl", "figures", ...items);
}

/** @param {Profile} profile */
export function showNeighbours(profile) {
  const box = byId("chosen");
  const draw = whenChanged((/** @type {Fn | undefined} */ fn) => {
    if (!fn) return fill(box, [element("p", "empty", "This profile has no samples and no calls.")]);
    const openSource = () => profile.choose(fn, { view: "source" });
    const cycle = "It is in a cycle of calls, so its total leaves out the cycle's other members.";
    fill(box, [
      element(
        "div",
        "about",
        element("h2", "name", fn.label),
        button({ class: "link", title: profile.home(fn).path }, openSource, profile.placeText(fn)),
        wholeName(fn),
        chosenFigures(profile, fn),
        fn.cycle !== null && element("p", "remark", cycle),
      ),
      ...neighbourSection(profile, fn, "callers"),
      ...neighbourSection(profile, fn, "callees"),
    ]);
    box.scrollTop = 0;
  });
  profile.state.watch(() => draw(profile.chosen()));
}
