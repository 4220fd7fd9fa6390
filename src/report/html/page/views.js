// The tabs of either page, and the switches beside them.

import { byId, stepByKey } from "./dom.js";

/**
 * @param {import("./state.js").State} state
 * @param {string} key Also the button's id.
 * @param {Record<string, string>} others More changes to make in the same step.
 */
export function connectSwitch(state, key, others) {
  byId(key).addEventListener("click", () =>
    state.go({ [key]: state.get(key) ? "" : "1", ...others }),
  );
  state.watch(() => byId(key).setAttribute("aria-pressed", String(Boolean(state.get(key)))));
}

/**
 * Each view is a function that brings it up to date, which runs only while it is showing.
 * @param {import("./state.js").State} state
 * @param {Record<string, () => void>} views
 */
export function showViews(state, views) {
  const names = Object.keys(views);
  const current = () => (names.includes(state.get("view")) ? state.get("view") : names[0]);
  for (const name of names) {
    byId(`${name}-tab`).addEventListener("click", () => state.go({ view: name }));
  }
  byId("tabs").addEventListener("keydown", (event) => {
    const walk = { at: names.indexOf(current()), count: names.length, page: 1 };
    const to = stepByKey(event, { ...walk, keys: ["ArrowLeft", "ArrowRight"] });
    if (to === null) return;
    state.adjust({ view: names[to] });
    byId(`${names[to]}-tab`).focus();
  });
  connectSwitch(state, "full", {});
  connectSwitch(state, "invert", { zoom: "" });
  state.watch(() => {
    byId("page").classList.toggle("is-full", Boolean(state.get("full")));
    byId("invert").hidden = !["flame", "tree"].includes(current());
    for (const name of names) {
      byId(`${name}-tab`).setAttribute("aria-selected", String(name === current()));
      byId(`${name}-tab`).tabIndex = name === current() ? 0 : -1;
      byId(`${name}-view`).hidden = name !== current();
    }
    views[current()]();
  });
}
