// Python's regular expressions, as far as JavaScript's are sure to match the same text. No group is
// repeated or referred back to, since the two then keep different captures.
const LITERAL = String.raw`\\[ -/:-@[-\x60{-~nt]`;
const MEMBER = String.raw`[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|${LITERAL}|\\[dsw]|[ -,.-Z^-~]`;
const ATOM = String.raw`${LITERAL}|\\[dswDSW]|\[\^?-?(?:${MEMBER})+-?\]|[ -#%-',->@-Z_-z~]`;
const TOKEN = new RegExp(String.raw`(?:${ATOM})(?:(?:[*+?]|\{\d{1,3}(?:,\d{0,3})?\})\??)?|\((?:\?(?::|<?[=!]))?|\\b|[)|^$]`, "gy");

export const isAscii = (text) => /^[\t-\r -~]*$/.test(text);

function translated(pattern) {
  const source = pattern.replace(/^\(\?s\)/, "");
  const tokens = source.match(TOKEN) ?? [];
  if (tokens.join("") !== source || /\(\?<?[=!][^)]*\(|\[\^\]|--/.test(source.replace(/\\./g, "x"))) return;
  const dot = source === pattern ? "[^\\n]" : "[^]";
  const plain = (token) => token.replace(/\\(.)/g, (whole, mark) => (/[a-z]/i.test(mark) ? whole : `\\x${mark.charCodeAt(0).toString(16)}`));
  return tokens.map((token) => (token === "$" ? "(?=\\n?$)" : token[0] === "." ? dot + token.slice(1) : plain(token))).join("");
}

const known = new Map();

// Undefined where the two languages could differ on this text. With `isCaseless`, none of its characters may fold into ASCII.
export function compiledFor(pattern, text, isCaseless = false) {
  if (typeof pattern !== "string" || (/\\[bdsw]/i.test(pattern) && !isAscii(text))) return;
  const source = known.has(pattern) ? known.get(pattern) : known.set(pattern, translated(pattern)).get(pattern);
  try {
    return source === undefined ? undefined : new RegExp(source, isCaseless ? "giu" : "gu");
  } catch { // such as a bracket that is never closed
    return undefined;
  }
}

// After an empty match, Python looks again at the same place.
export function matchesOf(pattern, text) {
  const expression = compiledFor(pattern, text);
  const matches = expression && [...text.matchAll(expression)];
  return matches?.every(([whole]) => whole) ? matches : undefined;
}
