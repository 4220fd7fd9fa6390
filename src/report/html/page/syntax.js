// Colours for comments, strings, numbers and keywords in the C family. It looks at one line at a
// time, so it takes a line that starts with "* " for the middle of a comment.

import { element } from "./dom.js";

const KEYWORDS = `alignas auto bool break case catch char class const constexpr continue default
  delete do double else enum explicit extern false float for goto if inline int long namespace new
  noexcept nullptr operator override private protected public return short signed sizeof static
  struct switch template this throw true try typedef typename union unsigned using virtual void
  volatile while`;

const TOKENS = {
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:\/|$|\s.*)/,
  string: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'/,
  keyword: new RegExp(`^\\s*#\\s*\\w+|\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b`),
  number: /\b\d[\w.']*/,
};
const ANY_TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

/** @param {string} path The C++ library's headers have no extension. */
export function isCFamily(path) {
  return /(\.(c|cc|cpp|cxx|c\+\+|cu|h|hh|hpp|hxx|inl|ipp|tcc|tpp|m|mm)|[/\\]\w+)$/i.test(path);
}

/** @param {string} text */
export function colourLine(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(ANY_TOKEN)) {
    const kind = Object.keys(TOKENS)[match.slice(1).findIndex(Boolean)];
    parts.push(text.slice(end, match.index), element("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
