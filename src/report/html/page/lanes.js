// The rows of the timeline: all tracks together, each process, and each thread.

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {string} name
 * @property {string} key Names it in a link. Empty for all tracks together.
 * @property {number[]} tracks
 * @property {boolean} isInner It is a thread under its process's row.
 */

/**
 * Tracks with no samples get no row.
 * @param {import("./profile_data.js").ProfileData} data
 * @returns {Lane[]}
 */
export function makeLanes({ tracks, processes, cells }) {
  const isUsed = new Uint8Array(tracks.length);
  for (const track of cells.track) isUsed[track] = 1;
  const members = processes.map(() => /** @type {number[]} */ ([]));
  tracks.forEach(({ process }, i) => isUsed[i] && members[process].push(i));
  /** @type {Map<string, number>} */
  const uses = new Map();
  /** @type {(label: string, name: string, own: number[], isInner?: boolean) => Lane} */
  const lane = (label, name, own, isInner = false) => {
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { label, name, key: use > 1 ? `${name} #${use}` : name, tracks: own, isInner };
  };
  const isAlone = processes.length === 1;
  const lanes = members.flatMap((own, process) => {
    const threads = own.map((track) => {
      const label = tracks[track].thread ?? processes[process];
      return lane(label, isAlone ? label : `${label} in ${processes[process]}`, [track], !isAlone);
    });
    if (isAlone || !own.length) return threads;
    return [lane(processes[process], processes[process], own), ...(own.length > 1 ? threads : [])];
  });
  if (lanes.length < 2) return lanes;
  return [{ ...lane("All", "All", members.flat()), key: "" }, ...lanes];
}
