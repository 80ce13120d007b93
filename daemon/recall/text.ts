// What a match is, and how text is shortened. The index only narrows down where these functions look.

export type Span = [start: number, end: number];

const SNIPPET_MARGIN = 80;

/** Lower-casing picks a sigma by its place in the word, which a substring does not know. Half a pair is no character. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/\p{Cs}/gu, "\uFFFD");
}

/** Where the query first occurs in the text, in any case. */
export function findMatch(text: string, query: string): Span | undefined {
  const needle = fold(query);
  const folded = fold(text);
  const start = folded.indexOf(needle);
  if (start < 0) return undefined;
  if (folded.length === text.length) return [start, start + needle.length];
  // İ folds to two units, which shifts all that follows it.
  const unfold = (offset: number): number => {
    let index = 0;
    for (let seen = 0; seen < offset; index++) seen += text[index] === "İ" ? 2 : 1;
    return index;
  };
  return [unfold(start), unfold(start + needle.length)];
}

/** Moves an offset that would split a surrogate pair back to the pair's start. */
export function boundary(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

export function snippetAround(text: string, [start, end]: Span): string {
  const from = boundary(text, Math.max(0, start - SNIPPET_MARGIN));
  const to = boundary(text, end + SNIPPET_MARGIN);
  return `${from > 0 ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

export function preview(text: string, length: number): string {
  const line = oneLine(text).trim();
  return line.length > length ? `${line.slice(0, boundary(line, length))}…` : line;
}

/** In UTC, to the minute, in a form that `since` and `until` take. */
export function formatTime(time: number): string {
  return new Date(time).toJSON()?.replace(/:\d\d\.\d+Z$/, "Z") ?? "undated";
}
