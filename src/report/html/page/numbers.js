// Figures as text. They do not follow the browser's locale, so they match the other reports.

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const MEAN = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {number} value */
export function countText(value) {
  return (Math.abs(value) < 1000 ? MEAN : WHOLE).format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, nouns = `${noun}s`) {
  return `${countText(count)} ${count === 1 ? noun : nouns}`;
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} share From 0 to 1. */
export function percentText(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  const percent = 100 * (share || 0);
  // printf rounds an exact tie to the even digit, and toFixed upwards.
  return `${(percent % 1 === 0.25 ? percent - 0.01 : percent).toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {(size: number) => string} text
 */
export function signed(value, text) {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + text(Math.abs(value));
}

/**
 * @param {string} unit
 * @param {number} decimals
 * @returns {(time: number) => string}
 */
export function timeFormat(unit, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const format = new Intl.NumberFormat("en-US", digits);
  return (time) => `${format.format(time)} ${unit === "seconds" ? "s" : unit}`;
}
