// The page of one profile.

import { showCallTree } from "./call_tree.js";
import { byId, bar, element, whenChanged } from "./dom.js";
import { showFlame } from "./flame.js";
import { matchingRows, NAME_COLUMN, showFunctionTable } from "./function_table.js";
import { showHeatMap } from "./heat_map.js";
import { showNeighbours } from "./neighbours.js";
import { counted, countText } from "./numbers.js";
import { Profile } from "./profile_data.js";
import { metricTitle } from "./selection.js";
import { openPage, showDiagnostics, showHeader } from "./shell.js";
import { showSource } from "./source.js";
import { showTimeline } from "./timeline.js";
import { showTrail } from "./trail.js";
import { showViews } from "./views.js";

/** @typedef {import("./profile_data.js").Fn} Fn */

const GOLDEN_RATIO = 0.618034;

/** @param {Profile} profile */
function showSummary(profile) {
  const { modules, processes, tracks, functions, overhead, hasStacks, hasTotals } = profile.data;
  const { metric, total } = profile.selection;
  const program = modules.find((module) => module.isMain);
  const threads = tracks.filter(({ thread }) => thread !== null).length;
  const facts = [
    program?.arch,
    processes.length === 1 ? processes[0] : counted(processes.length, "process", "processes"),
    threads > processes.length && counted(threads, "thread"),
    modules.length > 1 && counted(modules.length, "module"),
    program?.buildId && `build ${program.buildId.slice(0, 8)}`,
  ];
  const calls = functions.reduce((sum, fn) => sum + (fn.calls ?? 0) + fn.selfCalls, 0);
  const samples = profile.sampleCount();
  // No figure is longer than its sum, so these widths fit every column.
  const widest = profile.timeText(profile.wholeAmount(metric));
  byId("page").style.setProperty(
    "--time-digits",
    String(widest.length + Number(functions.some((fn) => fn.hasLostTime))),
  );
  byId("page").style.setProperty("--call-digits", String(profile.callsText(calls).length));
  byId("functions").classList.toggle("no-calls", !profile.hasCalls);
  const title =
    metric.name === "cpu" && profile.data.metrics.length < 2 ? "Time" : metricTitle(metric);
  showHeader(program?.name ?? "profile", facts.filter(Boolean).join(" · "), [
    [profile.selfMark + title, profile.timeText(total)],
    samples !== null && metric.unit !== "samples" && ["Samples", countText(samples)],
    profile.hasCalls && ["Calls", profile.callsText(calls)],
    overhead > 0 && profile.isWhole && ["Profiler overhead", `+${profile.timeText(overhead)}`],
    ["Stacks", hasStacks ? "Measured" : hasTotals ? "Estimated" : "None"],
  ]);
}

/**
 * @param {Profile} profile
 * @returns {(import("./grid.js").Column<Fn> | false)[]}
 */
function profileColumns(profile) {
  const { modules, isMeasured, hasTotals = false } = profile.data;
  /** @type {(time: number, text: string) => HTMLElement[]} */
  const figure = (time, text) => [element("span", time > 0 ? "" : "faint", text)];
  const isByTotal = () => hasTotals && profile.state.get("sort").endsWith("total");
  const share = (/** @type {Fn} */ fn) => {
    const time = isByTotal() ? fn.total : fn.self;
    const text = fn.isLeftOut && !isByTotal() ? "–" : profile.shareText(time);
    return [bar(time / profile.selection.total), ...figure(time, text)];
  };
  return [
    NAME_COLUMN,
    { key: "share", title: () => (isByTotal() ? "Total share" : "Self share"), cell: share },
    {
      key: "self",
      title: () => `${profile.selfMark}Self`,
      hint: "Time in the function's own code, and in code inlined into it.",
      cell: (fn) => figure(fn.self, fn.isLeftOut ? "–" : profile.selfText(fn)),
      order: (fn) => Math.fround(fn.self),
    },
    hasTotals && {
      key: "total",
      title: () => `${profile.totalMark}Total`,
      hint: `With callees, ${isMeasured ? "as measured" : "estimated from call counts"}.`,
      cell: (fn) => figure(fn.total, profile.timeText(fn.total)),
      order: (fn) => Math.fround(fn.total),
    },
    profile.countsCalls && {
      key: "calls",
      title: "Calls",
      hint: "With calls to itself. A dash means that none were counted.",
      cell: (fn) => {
        const calls = profile.hasCalls ? (fn.calls ?? 0) + fn.selfCalls : 0;
        return figure(calls, calls ? profile.callsText(calls) : "–");
      },
      order: (fn) => (fn.calls ?? 0) + fn.selfCalls,
    },
    modules.length > 1 && {
      key: "library",
      title: "Library",
      cell: (fn) => [element("span", "", modules[fn.module].name)],
      order: (fn) => modules[fn.module].name,
    },
    (modules.length < 2 || profile.data.files.length > 0) && {
      key: "place",
      title: "Where",
      cell: (fn) => [
        element("span", "", (fn.file !== null || modules.length < 2) && profile.placeText(fn)),
      ],
      order: (fn) => profile.home(fn).name + String(fn.line).padStart(10),
    },
  ];
}

/**
 * @param {Profile} profile
 * @param {(fn: Fn) => string[]} places
 */
function showProfileFlame(profile, places) {
  const { state, data } = profile;
  const { functions, modules, files } = data;
  byId(data.hasStacks ? "flame-measured" : "flame-estimated").hidden =
    !data.hasStacks && (!data.hasTotals || Boolean(data.hasSamples));
  return showFlame({
    state,
    root: () => profile.root(),
    chosen: () => profile.chosenIndex(),
    matches: (search) =>
      matchingRows(profile.rows, search, places)
        .sort((a, b) => b.total - a.total)
        .map(({ index }) => index),
    colour: ({ owner }) => {
      const { file, module } = functions[owner];
      const isSystem = (file !== null && files[file].isSystem) || !modules[module].isProgram;
      return { tone: isSystem ? "system" : "own", shade: (owner * GOLDEN_RATIO) % 1 };
    },
    figures: ({ total, self, owner, parent }) => {
      const mark = parent ? profile.pathMark : profile.selfMark;
      const fn = functions.at(owner);
      const library = fn && modules.length > 1 ? `, in ${modules[fn.module].name}` : "";
      const whole = `${mark}${profile.timeText(total)} (${profile.shareText(total)})`;
      return `${whole}, self ${profile.timeText(self)}${library}`;
    },
  });
}

openPage((/** @type {import("./profile_data.js").ProfileData} */ data, state) => {
  const profile = new Profile(data, state);
  const places = (/** @type {Fn} */ fn) => [profile.home(fn).name, data.modules[fn.module].name];
  const summarize = whenChanged((/** @type {unknown} */ _) => showSummary(profile));
  state.watch(() => summarize(profile.selection));
  showDiagnostics(data.diagnostics);
  showTrail(profile);
  showTimeline(profile);
  showViews(state, {
    flame: showProfileFlame(profile, places),
    tree: showCallTree(profile),
    source: showSource(profile),
    processes: showHeatMap(profile),
  });
  showFunctionTable(state, {
    rows: () => profile.rows,
    columns: profileColumns(profile),
    usualSort: "-self",
    places,
    chosen: () => profile.chosen(),
  });
  showNeighbours(profile);
});
