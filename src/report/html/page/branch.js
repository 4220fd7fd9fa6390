// The call tree by function, from the roots or from the leaves. A branch finds its children only
// when they are asked for, so a selection costs no more than what is on the screen.

/** @typedef {import("./stacks.js").Stacks} Stacks */
/** @typedef {import("./stacks.js").Weights} Weights */

/**
 * @typedef {object} Tree
 * @property {Stacks} stacks
 * @property {Weights} weights
 * @property {Weights} [other] Those of the other side, in a comparison.
 * @property {boolean} isInverted
 */

/** Labels hold no control characters, so this can part them in a link. */
export const LIST_SEPARATOR = "\n";

export class Branch {
  /** @type {number[]} The frames that it merges. */
  frames = [];
  /** @type {number[]} If inverted, the frame below each of those where the amount was spent. */
  leaves = [];
  total = 0;
  /** @type {Branch[] | undefined} */
  #children;

  /**
   * @param {Tree} tree
   * @param {Branch | null} parent
   * @param {number} owner
   */
  constructor(tree, parent, owner) {
    this.tree = tree;
    this.parent = parent;
    this.owner = owner;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** @param {Tree} tree */
  static root(tree) {
    const root = new Branch(tree, null, tree.stacks.root);
    root.frames = [0];
    root.total = tree.weights.total[0];
    return root;
  }

  get named() {
    return this.tree.stacks.owners[this.owner];
  }

  get key() {
    return this.named.key ?? this.named.label;
  }

  get self() {
    if (this.tree.isInverted) return this.depth === 1 ? this.total : 0;
    return this.frames.reduce((sum, frame) => sum + this.tree.weights.self[frame], 0);
  }

  get otherTotal() {
    const { other, isInverted } = this.tree;
    if (!other) return 0;
    return isInverted && this.parent
      ? this.leaves.reduce((sum, leaf) => sum + other.self[leaf], 0)
      : this.frames.reduce((sum, frame) => sum + other.total[frame], 0);
  }

  get isSplit() {
    const { sites, site } = this.tree.stacks;
    const isSplit = (/** @type {number} */ frame) => Boolean(sites[site[frame]].isSplit);
    if (!this.tree.isInverted) return isSplit(this.frames[0]);
    return this.depth > 1 && this.leaves.some(isSplit);
  }

  /** Itself and those above it, from the root down. */
  get line() {
    const line = [];
    for (let at = /** @type {Branch | null} */ (this); at; at = at.parent) line.push(at);
    return line.reverse();
  }

  /** Names it in a link. */
  get path() {
    return this.line
      .slice(1)
      .map(({ key }) => key)
      .join(LIST_SEPARATOR);
  }

  /** With the largest first. */
  get children() {
    return (this.#children ??= this.#findChildren());
  }

  #findChildren() {
    const { stacks, weights, other, isInverted } = this.tree;
    const { owner, parent, end, owners } = stacks;
    /** @type {Map<number, Branch>} */
    const found = new Map();
    /** @type {(frame: number, amount: number) => Branch} */
    const add = (frame, amount) => {
      let child = found.get(owner[frame]);
      if (!child) found.set(owner[frame], (child = new Branch(this.tree, this, owner[frame])));
      child.frames.push(frame);
      child.total += amount;
      return child;
    };
    if (!isInverted) {
      for (const frame of this.frames) {
        for (let at = frame + 1; at < end[frame]; at = end[at]) add(at, weights.total[at]);
      }
    } else if (!this.parent) {
      for (let at = 1; at < stacks.count; at++) {
        if (weights.self[at] || other?.self[at]) add(at, weights.self[at]).leaves.push(at);
      }
    } else {
      for (let i = 0; i < this.frames.length; i++) {
        const [caller, leaf] = [parent[this.frames[i]], this.leaves[i]];
        if (caller) add(caller, weights.self[leaf]).leaves.push(leaf);
      }
    }
    // Single precision keeps rounding from deciding ties.
    return [...found.values()]
      .filter(({ total }) => total > 0)
      .sort(
        (a, b) =>
          Math.fround(b.total) - Math.fround(a.total) ||
          (owners[a.owner].label < owners[b.owner].label ? -1 : 1),
      );
  }

  /**
   * The deepest branch on the way to the one that `path` names, and the key that it lacks.
   * @param {string} path
   */
  follow(path) {
    /** @type {Branch} */
    let branch = this;
    for (const key of path ? path.split(LIST_SEPARATOR) : []) {
      const child = branch.children.find((one) => one.key === key);
      if (!child) return { branch, missing: key };
      branch = child;
    }
    return { branch, missing: "" };
  }

  /** Marks the owners that are in it, above it or below it. */
  ownersWithin() {
    const { stacks, weights, isInverted } = this.tree;
    const { owner, parent, end } = stacks;
    const marks = new Uint8Array(stacks.owners.length);
    const isSeen = new Uint8Array(stacks.count);
    for (const branch of this.line) marks[branch.owner] = 1;
    for (const [i, frame] of this.frames.entries()) {
      if (isInverted && frame) {
        if (!weights.self[this.leaves[i]]) continue;
        for (let at = frame; !isSeen[at]; at = parent[at]) isSeen[at] = marks[owner[at]] = 1;
      } else {
        for (let at = frame; at < end[frame]; at++) if (weights.total[at]) marks[owner[at]] = 1;
      }
    }
    return marks;
  }

  /**
   * From the root, the branch that holds the owner's heaviest frame.
   * @param {number} wanted
   */
  find(wanted) {
    const { stacks, weights, isInverted } = this.tree;
    const { owner, parent, end } = stacks;
    /** @type {(from: number, to: number, by: (frame: number) => number) => number} */
    const heaviest = (from, to, by) => {
      let best = from;
      for (let at = from; at < to; at++) if (by(at) > by(best)) best = at;
      return best;
    };
    const spends = isInverted && this.children.find((child) => child.owner === wanted);
    if (spends) return spends;
    const frame = heaviest(0, stacks.count, (at) => (owner[at] === wanted ? weights.total[at] : 0));
    if (!frame) return undefined;
    const owners = [];
    const first = isInverted ? heaviest(frame, end[frame], (at) => weights.self[at]) : frame;
    for (let at = first; at !== (isInverted ? parent[frame] : 0); at = parent[at]) {
      owners.push(owner[at]);
    }
    /** @type {Branch | undefined} */
    let branch = this;
    for (const next of isInverted ? owners : owners.reverse()) {
      branch = branch?.children.find((child) => child.owner === next);
    }
    return branch;
  }
}
