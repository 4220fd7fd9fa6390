// The page of one profile.

import { byId, bar, element, stepByKey } from "./dom.js";
import { showFlame } from "./flame.js";
import { NAME_COLUMN, showFunctionTable } from "./function_table.js";
import { showHeatMap } from "./heat_map.js";
import { showNeighbours } from "./neighbours.js";
import { counted, countText } from "./numbers.js";
import { Profile } from "./profile_data.js";
import { openPage, showDiagnostics, showHeader } from "./shell.js";
import { showSource } from "./source.js";

/** @typedef {import("./profile_data.js").Fn} Fn */

/** @param {Profile} profile */
function showSummary(profile) {
  const { modules, processes, functions, total, samples, overhead, isMeasured } = profile.data;
  const program = modules.find((module) => module.isMain);
  const facts = [
    program?.arch,
    processes.length === 1 ? processes[0] : counted(processes.length, "process", "processes"),
    modules.length > 1 && counted(modules.length, "module"),
    program?.buildId && `build ${program.buildId.slice(0, 8)}`,
  ];
  const calls = functions.reduce((sum, fn) => sum + (fn.calls ?? 0) + fn.selfCalls, 0);
  // No figure is longer than its sum, so these widths fit every column.
  byId("page").style.setProperty("--time-digits", String(profile.timeText(total).length));
  byId("page").style.setProperty("--call-digits", String(countText(calls).length));
  showHeader(program?.name ?? "profile", facts.filter(Boolean).join(" · "), [
    ["Time", profile.timeText(total)],
    ["Samples", countText(samples)],
    profile.hasCalls && ["Calls", countText(calls)],
    overhead > 0 && ["Profiler overhead", `+${profile.timeText(overhead)}`],
    ["Stacks", isMeasured ? "Measured" : profile.data.hasTotals ? "Estimated" : "None"],
  ]);
}

/**
 * @param {Profile} profile
 * @returns {(import("./grid.js").Column<Fn> | false)[]}
 */
function profileColumns(profile) {
  const { total, isMeasured, hasTotals = false } = profile.data;
  /** @type {(time: number, text: string) => HTMLElement[]} */
  const figure = (time, text) => [element("span", time > 0 ? "" : "faint", text)];
  return [
    NAME_COLUMN,
    {
      key: "share",
      title: "Share",
      hint: "Self time as a share of the whole. The pale part of the bar is time in callees.",
      cell: (fn) => [
        bar(fn.self / total, (fn.total - fn.self) / total),
        ...figure(fn.self, fn.isLeftOut ? "–" : profile.shareText(fn.self)),
      ],
      order: (fn) => fn.self,
    },
    {
      key: "self",
      title: "Self",
      hint: "Time in the function's own code, and in code inlined into it",
      cell: (fn) => figure(fn.self, fn.isLeftOut ? "–" : profile.timeText(fn.self)),
      order: (fn) => fn.self,
    },
    hasTotals && {
      key: "total",
      title: `${profile.roughly}Total`,
      hint: `With callees, ${isMeasured ? "measured from stacks" : "estimated from call counts"}`,
      cell: (fn) => figure(fn.total, profile.timeText(fn.total)),
      order: (fn) => fn.total,
    },
    profile.hasCalls && {
      key: "calls",
      title: "Calls",
      hint: "With calls to itself. A dash means that none were counted.",
      cell: (fn) => {
        const calls = (fn.calls ?? 0) + fn.selfCalls;
        return figure(calls, calls ? countText(calls) : "–");
      },
      order: (fn) => (fn.calls ?? 0) + fn.selfCalls,
    },
    {
      key: "place",
      title: "Where",
      cell: (fn) => [element("span", { title: profile.home(fn).path }, profile.placeText(fn))],
      order: (fn) => profile.home(fn).name + String(fn.line).padStart(10),
    },
  ];
}

/**
 * Each view is a function that brings it up to date, which runs only while it is showing.
 * @param {import("./state.js").State} state
 * @param {Record<string, () => void>} views
 */
function showViews(state, views) {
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
  byId("full").addEventListener("click", () => state.go({ full: state.get("full") ? "" : "1" }));
  state.watch(() => {
    byId("page").classList.toggle("is-full", Boolean(state.get("full")));
    byId("full").setAttribute("aria-pressed", String(Boolean(state.get("full"))));
    for (const name of names) {
      byId(`${name}-tab`).setAttribute("aria-selected", String(name === current()));
      byId(`${name}-tab`).tabIndex = name === current() ? 0 : -1;
      byId(`${name}-view`).hidden = name !== current();
    }
    views[current()]();
  });
}

openPage((/** @type {import("./profile_data.js").ProfileData} */ data, state) => {
  const profile = new Profile(data, state);
  showSummary(profile);
  showDiagnostics(data.diagnostics);
  showViews(state, {
    flame: showFlame(profile),
    source: showSource(profile),
    processes: showHeatMap(profile),
  });
  showFunctionTable(state, {
    rows: data.functions,
    columns: profileColumns(profile),
    usualSort: "-self",
    place: (fn) => profile.home(fn).name,
    chosen: () => profile.chosen(),
  });
  showNeighbours(profile);
});
