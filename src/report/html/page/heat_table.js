// The figures of the heat map: the hottest functions' self time in each selected process.

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").HeatRow} HeatRow */
/** @typedef {ReturnType<typeof withSpread>} SpreadRow */

const MOST_HEAT_FUNCTIONS = 50;

/**
 * Adds the statistics of src/analysis/graph/spread.c.
 * @param {HeatRow} row
 * @param {import("./selection.js").Selection} selection
 */
function withSpread({ fn, times }, { metric, rate }) {
  const sorted = Float64Array.from(times).sort();
  const count = times.length;
  const maximum = sorted[count - 1];
  const mean = times.reduce((sum, time) => sum + time) / count;
  const deviations = 2 + Math.sqrt(2 * Math.log(count));
  const isBeyondChance = metric.isExact || maximum - mean > deviations * Math.sqrt(maximum / rate);
  return {
    fn,
    times,
    minimum: sorted[0],
    median: (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2,
    maximum,
    holder: times.indexOf(maximum),
    imbalance: maximum / mean,
    standsOut: maximum / mean >= 1.1 && isBeyondChance,
  };
}

/**
 * @param {Profile} profile
 * @param {number[]} processes
 * @returns {HeatRow[]}
 */
function sampledHeat({ data, stacks, selection, rows }, processes) {
  const hottest = rows.slice(0, MOST_HEAT_FUNCTIONS).filter(({ self }) => self > 0);
  const heat = [null, ...hottest.map(({ index }) => index)].map((fn) => ({
    fn,
    times: processes.map(() => 0),
  }));
  const rowOf = new Map(heat.map((row) => [row.fn, row.times]));
  const places = new Map(processes.map((process, i) => [process, i]));
  const columns = data.tracks.map(({ process }) => places.get(process) ?? 0);
  selection.amounts.forEach((amount, i) => {
    if (!amount) return;
    const column = columns[stacks.cells.track[i]];
    const times = rowOf.get(stacks.owner[stacks.cellFrame[i]]);
    heat[0].times[column] += amount;
    if (times) times[column] += amount;
  });
  return hottest.length ? heat : [];
}

/**
 * The first row is of all functions together. With no rows, `problem` says why.
 * @param {Profile} profile
 */
export function heatTable(profile) {
  const { data, selection } = profile;
  if (data.heat && !profile.isWhole) {
    return { processes: [], rows: [], problem: "This profile has processes only as a whole." };
  }
  const chosen = new Set(data.tracks.filter((_, i) => selection.tracks?.[i]).map((t) => t.process));
  const processes = [...data.processes.keys()].filter((i) => !selection.tracks || chosen.has(i));
  const heat = data.heat ?? (processes.length ? sampledHeat(profile, processes) : []);
  return {
    processes: processes.map((i) => data.processes[i]),
    rows: heat.map((row) => withSpread(row, selection)),
    problem: heat.length ? "" : "No process has any samples.",
  };
}
