// Code that walks a value recurses, so the depth of JSON is measured on its text.
import { createScanner } from "jsonc-parser";

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** For strict JSON. Every tool call passes here, so strings are skipped and not decoded. */
export function nestsDeeper(text: string, limit: number): boolean {
  let depth = 0;
  for (let at = 0; at < text.length && depth <= limit; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth > limit;
}

/** For text with comments or mistakes, as the loose parser will read it. */
export function looseNestsDeeper(text: string, limit: number): boolean {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (depth <= limit && scanner.getPosition() < text.length) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "{" || first === "[") depth++;
    else if (first === "}" || first === "]") depth--;
  }
  return depth > limit;
}
