// Converts between a draft and the hosts' form of a prompt: one text, with marks at column offsets.
import type { Draft } from "../../protocol/automation.ts";
import { columns } from "./text.ts";

export type MarkedPart = Exclude<Draft[number], { type: "text" }>;

export interface Mark {
  part: MarkedPart;
  start: number;
  end: number;
}

/** The same words may also be typed out, so the occurrence nearest to the mark is the one meant. */
function indexOfMark(text: string, { part, start }: Omit<Mark, "end">, from: number): number {
  let best = { index: -1, distance: Number.POSITIVE_INFINITY };
  if (!part.label) return best.index;
  for (let index = text.indexOf(part.label, from); index >= 0; index = text.indexOf(part.label, index + 1)) {
    const distance = Math.abs(columns(text.slice(0, index)) - start);
    if (distance >= best.distance) break;
    best = { index, distance };
  }
  return best.index;
}

export function fromMarks(text: string, marks: Omit<Mark, "end">[]): Draft {
  const draft: Draft = [];
  let from = 0;
  const addText = (to?: number): unknown =>
    text.slice(from, to) && draft.push({ type: "text", text: text.slice(from, to) });
  for (const mark of marks.toSorted((a, b) => a.start - b.start)) {
    const index = indexOfMark(text, mark, from);
    if (index >= 0) {
      addText(index);
      from = index + mark.part.label.length;
    }
    // An attachment can come without a label, or outlive it.
    draft.push(index >= 0 ? mark.part : { ...mark.part, label: "" });
  }
  addText();
  // The parts come from the host's reactive store, which goes on changing.
  return JSON.parse(JSON.stringify(draft));
}

export function toMarks(draft: Draft): { text: string; marks: Mark[] } {
  let text = "";
  const marks: Mark[] = [];
  for (const part of draft) {
    if (part.type !== "text") marks.push({ part, start: columns(text), end: columns(text + part.label) });
    text += part.type === "text" ? part.text : part.label;
  }
  return { text, marks };
}

export function expandPastes(draft: Draft): Draft {
  return draft.map((part) => (part.type === "paste" ? { type: "text", text: part.text } : part));
}

/** What the model reads. */
export function textOf(draft: Draft): string {
  return toMarks(expandPastes(draft)).text;
}

export function isSameDraft(a: Draft, b: Draft): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
