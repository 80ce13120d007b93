// What the model is asked, and how its answer becomes a draft. Pastes and mentions travel as markers, so it can
// move them but neither change nor lose them.
import type { Draft } from "../../protocol/automation.ts";
import type { MarkedPart } from "../shared/draft.ts";
import { plain } from "../shared/text.ts";

const SLASH_COMMAND = /^\/[^\s/]+(\s+|$)/;

const markerOf = (index: number): string => `⟦${index + 1}⟧`;

function takeApart(draft: Draft): { command: string; text: string; marked: MarkedPart[] } {
  const marked = draft.filter((part) => part.type !== "text");
  const whole = draft.map((part) => (part.type === "text" ? part.text : markerOf(marked.indexOf(part)))).join("");
  const command = SLASH_COMMAND.exec(whole)?.[0] ?? "";
  return { command, text: whole.slice(command.length), marked };
}

export function hasWords(draft: Draft): boolean {
  return takeApart(draft).text.replace(/⟦\d+⟧/g, "").trim() !== "";
}

export function rewritePrompt(draft: Draft): string {
  const { text, marked } = takeApart(draft);
  const legend = marked.map(({ type, label }, index) => `\n  ${markerOf(index)} is the ${type} ${label}`).join("");
  return `Rewrite the draft below, a message to a coding agent, so that it is clear and specific. Do not answer it or carry it out.
- Keep its language, its intent and every detail. Only enrich and clarify it, unless the draft itself asks you to translate it or to change more.
- Invent no requirement, file name or fact.${legend && `\n- Keep each marker exactly once, as it is:${legend}`}
- Reply with the rewritten draft alone.

<draft>
${text}
</draft>`;
}

export function applyRewrite(draft: Draft, answer: string): Draft {
  const { command, marked } = takeApart(draft);
  const text = plain(answer)
    .trim()
    .replace(/^<draft>(.*)<\/draft>$/s, "$1")
    .trim();
  if (!text) throw new Error("The model's answer is empty.");
  const unplaced = new Map(marked.map((part, index) => [markerOf(index), part]));
  const rewritten = (command + text).split(/(⟦\d+⟧)/).flatMap((piece): Draft => {
    const part = unplaced.get(piece);
    if (unplaced.delete(piece) && part) return [part];
    const repeated = marked.find((_, index) => markerOf(index) === piece);
    return piece ? [{ type: "text", text: repeated?.label ?? piece }] : [];
  });
  return [...rewritten, ...[...unplaced.values()].flatMap((part): Draft => [{ type: "text", text: " " }, part])];
}
