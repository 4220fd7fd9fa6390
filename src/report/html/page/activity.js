// What each track did over time, and its pictures: an area for a row, or a heat map for many.

import { cssShare, element } from "./dom.js";

/** Stacked from the bottom. "Marked" time has the chosen function on its stack. */
const LAYERS = ["running marked", "running", "waiting marked", "waiting"];
/** A column spans at least so many sampling intervals, or steady work would look like a comb. */
const SAMPLES_PER_COLUMN = 4;
const MOST_HEAT_ROWS = 128;
/** These read on both themes' backgrounds. */
const [RUNNING_RGB, WAITING_RGB] = [
  [240, 98, 36],
  [110, 150, 205],
];

export class Activity {
  /**
   * @param {import("./profile_data.js").Profile} profile
   * @param {import("./profile_data.js").Slices} slices
   * @param {number} marked A function, or -1.
   */
  constructor({ data, stacks, selection }, slices, marked) {
    const { cells, cellFrame } = stacks;
    const { metric, kept } = selection;
    this.slices = slices;
    this.isTime = Boolean(data.clocks[metric.clocks[0]]?.isWall);
    this.isCpu = metric.name === "cpu";
    const rate = data.metrics.find(({ name }) => name === "cpu")?.rate ?? Infinity;
    const wanted = Math.ceil((1000 * SAMPLES_PER_COLUMN) / rate / slices.step);
    /** Slices to a column. */
    this.group = Math.max(1, Math.min(wanted, slices.count >> 4));
    this.columns = Math.ceil(slices.count / this.group);
    this.size = this.columns * LAYERS.length;
    /** By track, column and layer. */
    this.amounts = new Float32Array(data.tracks.length * this.size);
    const worths = data.clocks.map(({ worth, isWall }, i) =>
      (this.isTime ? isWall : metric.clocks.includes(i)) ? worth : 0,
    );
    const layers = data.clocks.map(({ isRunning }) => (this.isTime && !isRunning ? 3 : 1));
    const marks = stacks.below((at) => stacks.owner[at] === marked);
    for (let i = 0; i < cellFrame.length; i++) {
      if (!kept[cellFrame[i]]) continue;
      const column = Math.floor(cells.slice[i] / this.group);
      const layer = layers[cells.kind[i]] - marks[cellFrame[i]];
      this.amounts[cells.track[i] * this.size + column * LAYERS.length + layer] +=
        cells.weight[i] * worths[cells.kind[i]];
    }
  }

  /** @param {number} column */
  #edge(column) {
    return Math.min(column * this.group, this.slices.count);
  }

  /**
   * By column, the top of each layer, in amounts per second.
   * @param {number[]} tracks
   */
  #heights(tracks) {
    const heights = new Float32Array(this.size);
    for (const track of tracks) {
      for (let i = 0; i < this.size; i++) heights[i] += this.amounts[track * this.size + i];
    }
    for (let column = 0; column < this.columns; column++) {
      const seconds = ((this.#edge(column + 1) - this.#edge(column)) * this.slices.step) / 1000;
      for (let layer = 0, top = 0; layer < LAYERS.length; layer++) {
        const at = column * LAYERS.length + layer;
        heights[at] = top += heights[at] / seconds;
      }
    }
    return heights;
  }

  /**
   * A thread that runs or waits all the time fills its row. Other rows are scaled to their peak,
   * which for CPU time is that of running: idle threads would dwarf it.
   * @param {number[]} tracks
   * @param {boolean} isThread
   */
  area(tracks, isThread) {
    const heights = this.#heights(tracks);
    const tops = heights.filter((_, i) => !this.isCpu || i % LAYERS.length < 2);
    const full = this.isTime && isThread ? 1 : Math.max(...tops, Number(this.isTime)) || 1;
    return LAYERS.map((name, layer) => {
      const height = (/** @type {number} */ column, of = layer) =>
        of < 0 ? 0 : Math.round(100 * Math.min(heights[column * LAYERS.length + of] / full, 1));
      const points = [];
      let isSeen = false;
      for (let column = 0, last = 0; column <= this.columns; column++) {
        const now = column < this.columns ? height(column) : 0;
        isSeen ||= now > height(column, layer - 1);
        if (now !== last)
          points.push([last, now].map((y) => `${this.#across(column)} ${100 - y}%`));
        last = now;
      }
      return isSeen && element("i", { class: name, style: `clip-path:polygon(${points.join()})` });
    }).reverse();
  }

  /** @param {number} column */
  #across(column) {
    return cssShare(this.#edge(column) / this.slices.count);
  }

  /**
   * Where rows share a line of pixels it shows their maximum, so the one that ran on stands out.
   * @param {HTMLCanvasElement} canvas
   * @param {number[][]} rows Each one's tracks.
   * @param {(tracks: number[]) => boolean} isChosen The others are faint.
   */
  paint(canvas, rows, isChosen) {
    const [width, height] = [this.slices.count, Math.min(rows.length, MOST_HEAT_ROWS)];
    const peaks = Array.from({ length: height }, () => new Float32Array(2 * this.columns));
    const isLit = new Uint8Array(height);
    let full = 0;
    rows.forEach((tracks, row) => {
      const y = Math.floor((row * height) / rows.length);
      const heights = this.#heights(tracks);
      const threads = this.isTime ? tracks.length : 1;
      isLit[y] ||= Number(isChosen(tracks));
      for (let i = 0; i < 2 * this.columns; i++) {
        peaks[y][i] = Math.max(peaks[y][i], heights[2 * i + 1] / threads);
        full = Math.max(full, this.isTime ? Math.min(peaks[y][i], 1) : peaks[y][i]);
      }
    });
    const image = new ImageData(width, height);
    for (let at = 0; at < width * height; at++) {
      const [y, column] = [Math.floor(at / width), Math.floor((at % width) / this.group)];
      const running = Math.min(peaks[y][2 * column] / full, 1);
      const waiting = 0.3 * (Math.min(peaks[y][2 * column + 1] / full, 1) - running);
      for (let i = 0; i < 3; i++) {
        image.data[4 * at + i] =
          (RUNNING_RGB[i] * running + WAITING_RGB[i] * waiting) / (running + waiting);
      }
      image.data[4 * at + 3] = (running + waiting) * (isLit[y] ? 255 : 60);
    }
    Object.assign(canvas, { width, height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
