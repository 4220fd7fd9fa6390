// The call paths that bounds.c writes, and sums over them. Frames are numbered in preorder from the
// root, so those below a frame come right after it.

/**
 * @typedef {object} PathData
 * @property {Site[]} sites The first is the gap.
 * @property {{rise: number[], site: number[]}} frames All but the root. `rise` is how many levels
 *   a frame's parent is above the frame before it.
 * @property {Cells} cells
 */

/**
 * @typedef {object} Site What a frame shows. With neither `fn` nor `cycle` it is a gap.
 * @property {number} [fn]
 * @property {number[]} [lines] Innermost first.
 * @property {number} [instruction] Its index in the function.
 * @property {number} [cycle]
 * @property {true} [isSplit] Its caller's part of it is a guess from call counts.
 */

/**
 * @typedef {object} Cells Amounts that frames spent in themselves, as columns.
 * @property {number[]} advance From the previous cell's frame to this one's.
 * @property {number[]} kind A clock, or a side of a comparison.
 * @property {number[]} track
 * @property {number[]} slice
 * @property {number[]} weight
 * @property {number[]} count Of samples, if the clock has no rate.
 */

/**
 * @typedef {object} Owner A function, or else what `kind` says.
 * @property {string} label
 * @property {string} name
 * @property {"root" | "gap" | "cycle"} [kind]
 * @property {string} [key] Stands for it in a link, if its label cannot.
 */

/** @typedef {{self: Float64Array, total: Float64Array}} Weights By frame, or by owner. */

export class Stacks {
  /**
   * @param {PathData} data
   * @param {Owner[]} functions
   */
  constructor({ sites, frames, cells }, functions) {
    this.sites = sites;
    this.cells = cells;
    /** The functions come first, so their indexes hold. */
    this.owners = [...functions];
    this.root = this.#addOwner("root", "all");
    const ownerOfSite = sites.map(
      ({ fn, cycle }) =>
        fn ??
        (cycle === undefined
          ? this.#addOwner("gap", "callers omitted")
          : this.#addOwner("cycle", "cycle")),
    );
    this.gap = ownerOfSite[0];
    this.count = frames.site.length + 1;
    this.parent = new Int32Array(this.count);
    this.site = new Int32Array(this.count);
    this.owner = new Int32Array(this.count).fill(this.root);
    /** The frame after the last one below it. */
    this.end = new Int32Array(this.count).fill(this.count);
    for (let at = 1; at < this.count; at++) {
      let parent = at - 1;
      for (let rise = frames.rise[at - 1]; rise > 0; rise--) {
        this.end[parent] = at;
        parent = this.parent[parent];
      }
      this.parent[at] = parent;
      this.site[at] = frames.site[at - 1];
      this.owner[at] = ownerOfSite[this.site[at]];
      if (this.owner[parent] > this.gap) this.#nameCycle(this.owner[parent], this.owner[at]);
    }
    this.hasGaps = this.owner.includes(this.gap);
    this.cellFrame = Int32Array.from(cells.advance);
    for (let i = 1; i < this.cellFrame.length; i++) this.cellFrame[i] += this.cellFrame[i - 1];
  }

  /**
   * @param {Owner["kind"]} kind
   * @param {string} label
   */
  #addOwner(kind, label) {
    return this.owners.push({ kind, label, name: label, key: `<${label}>` }) - 1;
  }

  /**
   * In links a cycle goes by its first member in the alphabet, which a new recording keeps.
   * @param {number} cycle
   * @param {number} member
   */
  #nameCycle(cycle, member) {
    const owner = this.owners[cycle];
    const key = `<cycle> ${this.owners[member].label}`;
    if (owner.key === "<cycle>" || key < (owner.key ?? "")) owner.key = key;
  }

  /**
   * @param {ArrayLike<number>} amounts By cell.
   * @param {Weights} [spent] Reused, since fresh memory would take as long as the sums.
   * @returns {Weights} By frame.
   */
  weigh(amounts, spent) {
    const { cellFrame, parent } = this;
    const self = spent?.self.fill(0) ?? new Float64Array(this.count);
    for (let i = 0; i < cellFrame.length; i++) self[cellFrame[i]] += amounts[i];
    const total = spent?.total ?? new Float64Array(this.count);
    total.set(self);
    for (let at = this.count - 1; at > 0; at--) if (total[at]) total[parent[at]] += total[at];
    return { self, total };
  }

  /**
   * Sums by owner. One that is on a stack several times gets that stack once.
   * @param {Weights} weights
   * @returns {Weights}
   */
  byOwner(weights) {
    const { owner, end } = this;
    const self = new Float64Array(this.owners.length);
    const total = self.slice();
    const countedUntil = new Int32Array(self.length);
    for (let at = 0; at < this.count; at = weights.total[at] ? at + 1 : end[at]) {
      self[owner[at]] += weights.self[at];
      if (at < countedUntil[owner[at]]) continue;
      total[owner[at]] += weights.total[at];
      countedUntil[owner[at]] = end[at];
    }
    return { self, total };
  }

  /**
   * In order.
   * @param {number} owner
   */
  framesOf(owner) {
    const frames = [];
    for (let at = 0; (at = this.owner.indexOf(owner, at + 1)) > 0;) frames.push(at);
    return frames;
  }

  /**
   * The amount that passed between an owner and each of its callers or callees.
   * @param {number} near
   * @param {"callers" | "callees"} side
   * @param {Weights} weights
   */
  neighbours(near, side, { total }) {
    const { owner, parent, end } = this;
    /** @type {Map<number, number>} */
    const found = new Map();
    const countedUntil = new Int32Array(this.owners.length);
    const isUp = side === "callers";
    /** @type {(far: number, callee: number) => void} */
    const add = (far, callee) => {
      if (!total[callee] || callee < countedUntil[far]) return;
      found.set(far, (found.get(far) ?? 0) + total[callee]);
      countedUntil[far] = end[callee];
    };
    const frames = this.framesOf(near);
    if (isUp) {
      for (const at of frames) if (parent[at]) add(owner[parent[at]], at);
      return found;
    }
    const callees = [];
    for (const frame of frames) {
      for (let at = frame + 1; at < end[frame]; at = end[at]) callees.push(at);
    }
    for (const at of Int32Array.from(callees).sort()) add(owner[at], at);
    return found;
  }

  /**
   * Marks the frames that pass the test, and all below them.
   * @param {(frame: number) => boolean} test
   */
  below(test) {
    const marks = new Uint8Array(this.count);
    for (let at = 1; at < this.count; at = marks[at] ? this.end[at] : at + 1) {
      if (test(at)) marks.fill(1, at, this.end[at]);
    }
    return marks;
  }
}
