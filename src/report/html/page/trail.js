// The bar that says what is selected: the metric, and each cut with a button that undoes it.

import { LIST_SEPARATOR } from "./branch.js";
import { button, byId, element, fill, whenChanged } from "./dom.js";
import { counted, percentText } from "./numbers.js";
import { listItems, metricTitle, rangeText, stepText } from "./selection.js";
import { tell } from "./shell.js";

/** @typedef {import("./profile_data.js").Profile} Profile */

/**
 * Each cut's words, and the change that undoes it.
 * @param {Profile} profile
 * @returns {[string, string, Record<string, string>][]}
 */
function cutsOf({ selection: { range, tracks, steps }, data, state }) {
  const names = listItems(state.get("tracks"));
  const during = data.slices && rangeText(data.slices, range);
  /** @type {ReturnType<typeof cutsOf>} */
  const cuts = [];
  if (during) cuts.push(["During", `${during} s`, { during: "" }]);
  if (tracks) {
    cuts.push([
      "Only",
      names.length > 1 ? counted(names.length, "track") : names[0],
      { tracks: "" },
    ]);
  }
  for (const step of steps) {
    const others = steps.filter((other) => other !== step).map(stepText);
    const words = step.verb === "focus" ? "Focus" : "Hide";
    cuts.push([words, step.name, { narrow: others.join(LIST_SEPARATOR) }]);
  }
  return cuts;
}

/**
 * What the figures cannot promise under this selection.
 * @param {Profile} profile
 */
function caveatOf({ selection: { steps, omitted }, data, timeText }) {
  if (!data.hasSamples) {
    return steps.length ? "With no stacks, these figures come from the estimated call tree." : "";
  }
  if (!omitted) return "";
  const rest = steps.length
    ? "Focus and Hide cannot see those callers, so the figures are marked ~; --focus and --ignore are exact."
    : "Sums and self times are exact; figures marked ≥ may lack some of it.";
  return `To bound this page the lightest stacks were pruned: ${timeText(omitted)} is under “callers omitted”. ${rest}`;
}

/** @param {Profile} profile */
function drawTrail(profile) {
  const { selection, state, data } = profile;
  const undo = (/** @type {Record<string, string>} */ change) => () => {
    state.go(change);
    byId("selection").focus({ preventScroll: true });
  };
  const cuts = cutsOf(profile);
  const chips = cuts.map(([words, name, change]) =>
    button("chip", undo(change), element("span", "", words), " ", element("b", "", name)),
  );
  const share = percentText(selection.total / profile.wholeAmount(selection.metric));
  const calls = profile.countsCalls ? "; calls are counted only for the whole run" : "";
  fill(byId("trail"), [
    ...chips,
    cuts.length > 1 && button("link", undo({ during: "", tracks: "", narrow: "" }), "Clear all"),
    cuts.length > 0 && element("span", "faint", `${share} of the whole${calls}`),
  ]);
  byId("selection").classList.toggle("is-empty", !cuts.length && data.metrics.length < 2);
  data.metrics.forEach((metric, i) =>
    byId("metrics").children[i]?.setAttribute("aria-pressed", String(metric === selection.metric)),
  );
  const unknown = selection.unknown.map((what) => `This profile has no ${what}.`);
  const times = "To bound this page the samples' times were left out; --during still has them.";
  const notices = [...unknown, caveatOf(profile), data.lostTimes && times];
  tell("selection", notices.filter(Boolean).join(" "));
}

/** @param {Profile} profile */
export function showTrail(profile) {
  const { state, data } = profile;
  const choices = data.metrics.map((metric, i) =>
    button("", () => state.go({ metric: i ? metric.name : "" }), metricTitle(metric)),
  );
  if (choices.length > 1) fill(byId("metrics"), choices);
  else byId("metrics").hidden = true;
  const draw = whenChanged((/** @type {unknown} */ _) => drawTrail(profile));
  state.watch(() => draw(profile.selection));
}
