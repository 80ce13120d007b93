// Text from plugins, sessions and servers, made safe and short enough for a terminal.
import { withoutControls } from "../../protocol/text.ts";

declare const Bun: { stringWidth(text: string): number } | undefined;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes.
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

const segmenter = new Intl.Segmenter();

export function plain(text: string): string {
  return withoutControls(text.replace(ESCAPE_SEQUENCE, "")).replaceAll("\t", "  ");
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, " ").trim();
}

function columnsOfGrapheme(grapheme: string): number {
  if (grapheme === "\t") return 2;
  return grapheme === "\n" || typeof Bun === "undefined" ? 1 : Bun.stringWidth(grapheme);
}

/** Counts as the prompt's editor does, where a line break takes one column and a tab two. */
export function columns(text: string): number {
  let total = 0;
  for (const { segment } of segmenter.segment(text)) total += columnsOfGrapheme(segment);
  return total;
}

/** One line of at most this many columns. */
export function clip(text: string, width: number): string {
  const line = oneLine(text);
  let used = 0;
  let fits = 0;
  for (const { segment, index } of segmenter.segment(line)) {
    used += columnsOfGrapheme(segment);
    if (used > width) return width > 0 ? `${line.slice(0, fits).trimEnd()}…` : "";
    if (used < width) fits = index + segment.length;
  }
  return line;
}

/** In its largest unit alone: `45s`, `12m`, `3h`, `2d`. */
export function duration(ms: number): string {
  const units = { d: 86_400_000, h: 3_600_000, m: 60_000 };
  const [unit, size] = Object.entries(units).find(([, length]) => ms >= length) ?? ["s", 1000];
  return `${Math.floor(Math.max(0, ms) / size)}${unit}`;
}

// No locale is named, so that all of these follow the user's.
export function percent(share: number): string {
  return share.toLocaleString(undefined, { style: "percent" });
}

export function day(time: number): string {
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

export function clock(time: number): string {
  return new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
}
