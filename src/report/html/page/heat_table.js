// The figures of the heat map: the hottest functions' self time in each selected process.

/** @typedef {import("./profile_data.js").Profile} Profile */
/** @typedef {import("./profile_data.js").HeatRow} HeatRow */
/** @typedef {ReturnType<typeof withSpread>} SpreadRow */

const MOST_HEAT_FUNCTIONS = 50;
/** As in src/model/activity.h. */
const [OWN, UNPLACED, ACTIVITY_COUNT, ACTIVITY_STATES] = [0, 4, 5, 10];

/**
 * The test of spread_stands_out in src/analysis/graph/spread.c.
 * @param {{maximum: number, imbalance: number, count: number}} spread
 * @param {import("./selection.js").Selection} selection
 */
function standsOut({ maximum, imbalance, count }, { metric, rate }) {
  const [leastImbalance, chance] = [1.1, 0.001];
  if (!(imbalance >= leastImbalance)) return false;
  if (metric.isExact || metric.lacksCounts) return Boolean(metric.isExact);
  const share = imbalance / count;
  const rest = share < 1 ? (1 - share) * Math.log((1 - share) / (1 - 1 / count)) : 0;
  const samples = (maximum * rate) / share;
  return samples * (share * Math.log(imbalance) + rest) > Math.log(count / chance);
}

/**
 * Adds the statistics of that file. The imbalance is NaN where it would mean nothing.
 * @param {HeatRow} row
 * @param {boolean[]} isWorker By column.
 * @param {import("./selection.js").Selection} selection
 */
function withSpread({ fn, times, isRuntime }, isWorker, selection) {
  const counts = (/** @type {number} */ column) => isRuntime || isWorker[column];
  const sorted = Float64Array.from(times.filter((_, i) => counts(i))).sort();
  const count = sorted.length;
  const maximum = sorted[count - 1];
  const imbalance = isRuntime ? NaN : (maximum * count) / sorted.reduce((sum, time) => sum + time);
  return {
    fn,
    times,
    minimum: sorted[0],
    median: (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2,
    maximum,
    holder: times.findIndex((time, i) => time === maximum && counts(i)),
    imbalance,
    standsOut: standsOut({ maximum, imbalance, count }, selection),
  };
}

/**
 * By frame, whether its own amounts are own work; null if nothing selected is a run-time's.
 * @param {Profile} profile
 */
function findOwnWork({ data, stacks, selection }) {
  const steps = data.activitySteps;
  if (!steps) return null;
  const states = new Uint8Array(stacks.count).fill(UNPLACED);
  for (let at = 1; at < stacks.count; at++) {
    const caller = states[stacks.parent[at]];
    states[at] = steps[stacks.owner[at] * ACTIVITY_STATES + caller] ?? caller;
  }
  const activities = states.map((state) => state % ACTIVITY_COUNT);
  const isParallel = activities.some(
    (activity, at) => activity !== OWN && activity !== UNPLACED && selection.weights.self[at] > 0,
  );
  return isParallel ? activities.map((activity) => Number(activity === OWN)) : null;
}

/**
 * @param {Profile} profile
 * @param {number[]} processes
 * @returns {import("./profile_data.js").Heat}
 */
function sampledHeat(profile, processes) {
  const { data, stacks, selection } = profile;
  const isOwn = findOwnWork(profile);
  const ownWork = new Float64Array(stacks.owners.length);
  isOwn?.forEach((own, at) => (ownWork[stacks.owner[at]] += own * selection.weights.self[at]));
  const hottest = profile.rows
    .filter(({ self }) => self > 0)
    .sort((a, b) => Math.fround(ownWork[b.index]) - Math.fround(ownWork[a.index]))
    .slice(0, MOST_HEAT_FUNCTIONS);
  const rows = [null, ...hottest.map(({ index }) => index)].map((fn) => ({
    fn,
    times: processes.map(() => 0),
    isRuntime: isOwn !== null && fn !== null && !ownWork[fn],
  }));
  const rowOf = new Map(rows.map((row) => [row.fn, row]));
  const places = new Map(processes.map((process, i) => [process, i]));
  const columns = data.tracks.map(({ process }) => places.get(process) ?? 0);
  selection.amounts.forEach((amount, i) => {
    if (!amount) return;
    const [column, frame] = [columns[stacks.cells.track[i]], stacks.cellFrame[i]];
    const row = rowOf.get(stacks.owner[frame]);
    const isWork = !isOwn || isOwn[frame];
    if (isWork) rows[0].times[column] += amount;
    if (row && (isWork || row.isRuntime)) row.times[column] += amount;
  });
  return { rows: hottest.length ? rows : [], isParallel: isOwn !== null };
}

/**
 * The first row is of all functions together. With no rows, `problem` says why.
 * @param {Profile} profile
 */
export function heatTable(profile) {
  const { data, selection } = profile;
  if (data.heat && !profile.isWhole) {
    const problem = "This profile has processes only as a whole.";
    return { processes: [], rows: [], isParallel: false, problem };
  }
  const chosen = new Set(data.tracks.filter((_, i) => selection.tracks?.[i]).map((t) => t.process));
  const processes = [...data.processes.keys()].filter((i) => !selection.tracks || chosen.has(i));
  const heat = data.heat ?? (processes.length ? sampledHeat(profile, processes) : { rows: [] });
  const bystanders = new Set(data.bystanders);
  const hasWorkers = processes.some((i) => !bystanders.has(i));
  const isWorker = processes.map((i) => !hasWorkers || !bystanders.has(i));
  return {
    processes: processes.map((i) => data.processes[i]),
    rows: heat.rows.map((row) => withSpread(row, isWorker, selection)),
    isParallel: Boolean(heat.isParallel),
    problem: heat.rows.length ? "" : "No process has any samples.",
  };
}
