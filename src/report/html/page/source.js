// The chosen function's source, with its time beside the lines. A function has several files when
// code from headers was inlined into it.

import { bar, button, byId, element, fill, whenChanged } from "./dom.js";
import { Grid } from "./grid.js";
import { colourLine, isCFamily } from "./syntax.js";
import { connectSwitch } from "./views.js";

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").Fn} Fn */
/** @typedef {import("./profile_data.js").Line} Line */
/** @typedef {import("./profile_data.js").SourceFile} SourceFile */
/** @typedef {import("./profile_data.js").Instruction} Instruction */

/**
 * @typedef {object} SourceRow A line, or one of its instructions.
 * @property {number} number
 * @property {string} text
 * @property {Line} [figures]
 * @property {boolean} [followsGap]
 * @property {Instruction} [instruction]
 */

const SOURCE_ROW_HEIGHT = 20;
const HOT_LINES = 4;

/** @param {Line} line */
const selfOf = (line) => line.own + line.inlined;
/** @param {Line} line */
const heatOf = (line) => selfOf(line) + line.callees;

/**
 * @param {Instruction[]} code
 * @returns {SourceRow[]}
 */
function instructionRows(code) {
  return code.map((instruction, i) => ({
    number: 0,
    text: instruction.text,
    figures: { fn: 0, file: 0, line: 0, own: instruction.self, inlined: 0, callees: 0, calls: 0 },
    followsGap: i > 0 && code[i - 1].index + 1 !== instruction.index,
    instruction,
  }));
}

/**
 * The lines that have text, figures or instructions, in order. Instructions with no line come last.
 * @param {SourceFile} file
 * @param {Line[]} lines
 * @param {Instruction[]} code
 */
function sourceRows(file, lines, code) {
  /** @type {Map<number, SourceRow>} */
  const rows = new Map();
  for (const { first, lines: texts } of file.excerpts ?? []) {
    texts.forEach((text, i) => rows.set(first + i, { number: first + i, text }));
  }
  for (const figures of lines) {
    rows.set(figures.line, { number: figures.line, text: "", ...rows.get(figures.line), figures });
  }
  /** @type {Map<number, Instruction[]>} */
  const codeAt = new Map(code.map(({ line }) => [line, []]));
  for (const item of code) codeAt.get(item.line)?.push(item);
  for (const number of codeAt.keys()) {
    const text = number ? "" : "(code with no line information)";
    if (!rows.has(number)) rows.set(number, { number, text });
  }
  for (const row of rows.values()) row.followsGap = row.number > 1 && !rows.has(row.number - 1);
  return [...rows.values()]
    .sort((a, b) => (a.number || Infinity) - (b.number || Infinity))
    .flatMap((row) => [row, ...instructionRows(codeAt.get(row.number) ?? [])]);
}

/** @param {SourceFile} file */
function sourceProblem({ path, state }) {
  return {
    embedded: "",
    missing: `The source file ${path} was not found. If it has moved, make the report with --source-map=OLD=NEW.`,
    changed: `${path} is not the file that was compiled, so its text is not shown.`,
    unproven: `Nothing shows that ${path} is the file that was compiled, so its text is not shown.`,
    omitted: `The text of ${path} was left out to keep this page small. --focus=REGEX makes room for it.`,
    withheld: "This page was made with --no-source, so it holds no source text.",
  }[state];
}

class SourceView {
  #isColoured = false;
  #hottest = 0;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.grid = new Grid(byId("source"), this.#columns(), SOURCE_ROW_HEIGHT);
    this.grid.rowClass = ({ figures, followsGap }) =>
      `${figures && heatOf(figures) > 0 ? "has-time" : ""} ${followsGap ? "follows-gap" : ""}`;
  }

  /** @returns {import("./grid.js").Column<SourceRow>[]} */
  #columns() {
    const { timeText, callsText } = this.profile;
    /** @type {(value: (line: Line) => number, text: typeof timeText) => (row: SourceRow) => string[]} */
    const figure = (value, text) => (row) =>
      row.figures && value(row.figures) > 0 ? [text(value(row.figures))] : [];
    const heat = (/** @type {SourceRow} */ { figures }) => [
      figures && heatOf(figures) > 0
        ? bar(selfOf(figures) / this.#hottest, figures.callees / this.#hottest)
        : null,
    ];
    const text = (/** @type {SourceRow} */ { instruction, text: own }) => {
      if (!instruction) return this.#isColoured ? colourLine(own) : [own];
      return [
        element("span", "instruction", element("span", "faint", instruction.address), "  ", own),
      ];
    };
    const number = (/** @type {SourceRow} */ row) => [
      row.instruction?.sharesBin ? "^" : String(row.number || ""),
    ];
    return [
      { key: "heat", title: "Time", cell: heat },
      {
        key: "self",
        title: "Self",
        hint: "This function's time in the line, with the code inlined at it.",
        cell: figure(selfOf, timeText),
      },
      {
        key: "inlined",
        title: "Inlined",
        hint: "The part of Self that is in code inlined at this line.",
        cell: figure((line) => line.inlined, timeText),
      },
      {
        key: "callees",
        title: () => `${this.profile.callMark}Callees`,
        hint: "Time in the functions that this line called.",
        cell: figure((line) => line.callees, timeText),
      },
      { key: "calls", title: "Calls made", cell: figure((line) => line.calls, callsText) },
      {
        key: "line",
        title: "Line",
        hint: "^ marks an instruction whose time a histogram cannot tell from that of the one before.",
        cell: number,
      },
      { key: "text", title: "Source", cell: text },
    ];
  }

  /** @param {number} line */
  #goToLine(line) {
    const index = this.grid.rows.findIndex(({ number }) => number === line);
    this.grid.setCurrent(index, "centre");
  }

  /**
   * @param {SourceRow[]} rows
   * @param {Line[]} lines Their figures.
   */
  #showRows(rows, lines) {
    const longest = rows.reduce((most, { text }) => Math.max(most, text.length), 0);
    this.#hottest = lines.reduce((most, line) => Math.max(most, heatOf(line)), 0);
    this.grid.box.style.setProperty("--longest", `${longest + 4}ch`);
    for (const key of /** @type {const} */ (["inlined", "callees", "calls"])) {
      this.grid.box.classList.toggle(`no-${key}`, !lines.some((line) => line[key] > 0));
    }
    this.grid.setRows(rows);
  }

  /** @param {Instruction[]} code Of a function with no lines. */
  #showCodeAlone(code) {
    const rows = instructionRows(code);
    this.#showRows(
      rows,
      rows.flatMap(({ figures }) => figures ?? []),
    );
    this.grid.setCurrent(
      code.findIndex(({ self }) => self === this.#hottest),
      "centre",
    );
  }

  /**
   * @param {SourceFile} file
   * @param {Line[]} lines
   * @param {Instruction[]} code
   */
  #showFile(file, lines, code) {
    const hot = [...lines].sort((a, b) => heatOf(b) - heatOf(a));
    this.#isColoured = isCFamily(file.path);
    this.#showRows(sourceRows(file, lines, code), lines);
    this.#goToLine(hot[0].line);
    const links = hot
      .slice(0, HOT_LINES)
      .filter((line) => heatOf(line) > 0)
      .map(({ line }) => button("link", () => this.#goToLine(line), String(line)));
    fill(byId("hot-lines"), [links.length > 0 && "Hottest lines", ...links]);
  }

  /**
   * Returns the files that hold the lines: the function's own, then the hottest first.
   * @param {Fn} fn
   * @param {Line[]} lines
   */
  #filesOf(fn, lines) {
    /** @type {Map<number, number>} */
    const times = new Map();
    for (const line of lines) times.set(line.file, (times.get(line.file) ?? 0) + line.own);
    return [...times]
      .sort((a, b) => Number(b[0] === fn.file) - Number(a[0] === fn.file) || b[1] - a[1])
      .map(([index, time]) => ({ index, time, file: this.profile.data.files[index] }));
  }

  /**
   * @param {Fn | undefined} fn
   * @param {string} fileName
   */
  show(fn, fileName) {
    const { data, selection } = this.profile;
    const isUnknown = selection.isCut && !data.hasSamples;
    const all = fn && !isUnknown ? this.profile.linesOf(fn) : [];
    const code = fn && !isUnknown ? this.profile.codeOf(fn) : [];
    byId("source-bar").hidden = !all.length;
    byId("code").hidden = !code.length;
    byId("source-path").textContent = "";
    this.grid.box.hidden = !all.length && !code.length;
    if (!all.length) this.#showCodeAlone(code);
    byId("source-scope").hidden = !this.profile.data.files.some((file) => file.excerpts?.length);
    if (isUnknown) return tellProblem("With no stacks, lines have figures only for the whole run.");
    if (!fn || !all.length) return tellProblem(whyNoLines(fn));

    const files = this.#filesOf(fn, all);
    const shown = files.find(({ file }) => file.name === fileName) ?? files[0];
    const options = files.map(({ file, time, index: at }) => {
      const isInlined = at !== fn.file && time > 0;
      const text = file.name + (isInlined ? ` – ${this.profile.timeText(time)} inlined` : "");
      return new Option(text, file.name, false, file === shown.file);
    });
    fill(byId("source-file"), options);
    byId("source-path").textContent = shown.file.path;
    byId("source-function").textContent = fn.label;
    const lines = all.filter(({ file }) => file === shown.index);
    const unplaced = fn.self - all.reduce((sum, { own }) => sum + own, 0);
    const isPartial = unplaced > fn.self / 100;
    const partial = `${this.profile.timeText(unplaced)} of this function's self time has no known line.`;
    const stale =
      fileName && shown.file.name !== fileName ? `It has no code from ${fileName}.` : "";
    tellProblem([stale, sourceProblem(shown.file), isPartial && partial].filter(Boolean).join(" "));
    const isHere = (/** @type {Instruction} */ { file, line }) => file === shown.index || !line;
    this.#showFile(shown.file, lines, this.profile.state.get("code") ? code.filter(isHere) : []);
  }
}

/** @param {Fn | undefined} fn */
function whyNoLines(fn) {
  if (!fn) return "There is no function to show.";
  return fn.hasLines || fn.file === null
    ? `No source lines are known for ${fn.label}. They need a build with -g.`
    : `The lines of ${fn.label} were left out to keep this page small. --focus=REGEX brings them in.`;
}

/** @param {string} text */
function tellProblem(text) {
  byId("source-problem").textContent = text;
  byId("source-problem").hidden = !text;
}

/** @param {Profile} profile */
export function showSource(profile) {
  const { state } = profile;
  const picker = /** @type {HTMLSelectElement} */ (byId("source-file"));
  picker.addEventListener("change", () => state.go({ file: picker.value }));
  connectSwitch(state, "code", {});
  const view = new SourceView(profile);
  const show = whenChanged((/** @type {unknown[]} */ ..._) =>
    view.show(profile.chosen(), state.get("file")),
  );
  return () => show(profile.chosen(), state.get("file"), state.get("code"), profile.selection);
}
