// Building elements. Strings always become text nodes, so no name from a profile is ever markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | null>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class. Null leaves an attribute out.
 * @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== null) made.setAttribute(name, String(value));
  }
  fill(made, children);
  return made;
}

/**
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string | Attributes} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const made = element("button", attributes, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * One figure of a description list.
 * @param {string} title
 * @param {Child[]} value
 */
export function figureItem(title, ...value) {
  return element("div", "", element("dt", "", title), element("dd", "", ...value));
}

/** @param {number} share From 0 to 1. */
export function cssShare(share) {
  return `${(100 * (share || 0)).toFixed(4)}%`;
}

/**
 * A bar of up to two parts, the second paler, which reads as nothing: a number stands beside it.
 * @param {number[]} shares
 */
export function bar(...shares) {
  const parts = shares.map((share) =>
    element("i", { style: `width:${cssShare(share)}`, class: share > 0 ? "some" : null }),
  );
  return element("span", { class: "bar", "aria-hidden": true }, ...parts);
}

/**
 * Where an arrow, Page, Home or End key leads among `count` items; null for any other key.
 * @param {KeyboardEvent} event
 * @param {{at: number, count: number, page: number, keys: [string, string]}} walk
 */
export function stepByKey(event, { at, count, page, keys }) {
  const steps = { [keys[0]]: -1, [keys[1]]: 1, PageUp: -page, PageDown: page };
  const step = { ...steps, Home: -count, End: count }[event.key];
  if (step === undefined || !count || event.altKey || event.metaKey) return null;
  event.preventDefault();
  return Math.max(0, Math.min(count - 1, at + step));
}

/**
 * Wraps a drawing function so that it runs only when its arguments differ from the last call's.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => void} draw
 */
export function whenChanged(draw) {
  /** @type {Arguments | undefined} */
  let latest;
  return (/** @type {Arguments} */ ...values) => {
    if (latest?.every((value, i) => value === values[i])) return;
    latest = values;
    draw(...values);
  };
}
