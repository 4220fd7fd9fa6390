// What both pages have around their content: loading the data, the header and the diagnostics.

import { byId, element, figureItem, fill } from "./dom.js";
import { counted } from "./numbers.js";
import { State } from "./state.js";

/** @typedef {{severity: "note" | "warning", code: string, message: string}} Diagnostic */

function unpackData() {
  const text = atob(byId("data").textContent.trim());
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** @param {State} state */
function followTheme(state) {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (state.get("theme") ? state.get("theme") === "dark" : prefersDark.matches);
  state.watch(() => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    byId("theme").setAttribute("aria-pressed", String(isDark()));
  });
  prefersDark.addEventListener("change", () => state.prefer(state.get("theme")));
  byId("theme").addEventListener("click", () => state.prefer(isDark() ? "light" : "dark"));
}

/** A click often redraws what is under it, so a double click's second would hit something else. */
function ignoreSecondClicks() {
  /** @type {EventTarget | null} */
  let first = null;
  const check = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) first = event.target;
    else if (event.target !== first) event.stopPropagation();
  };
  addEventListener("click", check, { capture: true });
}

/**
 * Puts up a notice, in place of the topic's last. Empty text takes it down.
 * @param {"function" | "selection"} topic
 * @param {string} text
 */
export function tell(topic, text) {
  byId(`${topic}-notice`).textContent = text;
}

/**
 * Adds to the page's key, which holds what others would put in tooltips.
 * @param {string} term
 * @param {string} meaning
 */
export function explain(term, meaning) {
  byId("terms").append(element("div", "", element("dt", "", term), element("dd", "", meaning)));
}

/**
 * Unpacks the page's data and hands it to `show`.
 * @template Data
 * @param {(data: Data, state: State) => void} show
 */
export async function openPage(show) {
  if (!document.getElementById("end")) return;
  const state = new State();
  followTheme(state);
  ignoreSecondClicks();
  byId("help").addEventListener("click", () => {
    byId("terms").hidden = !byId("terms").hidden;
    byId("help").setAttribute("aria-expanded", String(!byId("terms").hidden));
  });
  try {
    const data = await unpackData();
    byId("page").hidden = false;
    show(data, state);
    byId("status").remove();
  } catch (error) {
    byId("page").hidden = true;
    byId("status").textContent =
      `This report cannot be shown: the file is damaged, or the browser is too old. (${error})`;
    throw error;
  }
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {([string, string] | false)[]} figures Each one's name and value.
 */
export function showHeader(title, subtitle, figures) {
  document.title = `${title} – anyprof`;
  byId("title").textContent = title;
  byId("subtitle").textContent = subtitle;
  fill(
    byId("figures"),
    figures.map((pair) => pair && figureItem(...pair)),
  );
}

/**
 * Warnings come first. They open the list, as does the note that this is only part of the profile.
 * @param {Diagnostic[]} diagnostics
 */
export function showDiagnostics(diagnostics) {
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const notes = diagnostics.filter(({ severity }) => severity === "note");
  const all = [...warnings, ...notes];
  const counts = [
    warnings.length && counted(warnings.length, "warning"),
    notes.length && counted(notes.length, "note"),
  ];
  const items = all.map(({ severity, code, message }) =>
    element(
      "li",
      "",
      element("span", `badge ${severity}`, code),
      severity === "warning" && element("b", "", "Warning: "),
      message,
    ),
  );
  const box = byId("diagnostics");
  fill(box, [
    element(
      "summary",
      "",
      element("b", "", counts.filter(Boolean).join(", ")),
      element("span", "preview", all[0]?.message ?? ""),
    ),
    element("ul", { tabindex: 0 }, ...items),
  ]);
  box.hidden = !all.length;
  box.classList.toggle("has-warnings", warnings.length > 0);
  box.toggleAttribute("open", warnings.length > 0 || notes.some(({ code }) => code === "narrowed"));
}
