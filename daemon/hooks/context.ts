// How a hook's words are put to the model.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { withToolNote } from "../expansion/tool-note.ts";
import type { Occasion } from "../sessions/occasion.ts";
import { PRIVATE, preparePrivateFile, privatePath } from "./private-files.ts";

const MAX_INLINE_LENGTH = 10_000;
const PREVIEW_LENGTH = 2000;

/** Long text is saved to a file and stands as its path and its beginning. */
export function bounded(text: string, { context, session }: Occasion): string {
  if (text.length <= MAX_INLINE_LENGTH) return text;
  const file = privatePath(context.env, session.rootId, `output-${randomUUID()}.txt`);
  try {
    preparePrivateFile(context.env, file);
    writeFileSync(file, text, PRIVATE);
    return `The output is long (${text.length} characters) and is saved in ${file}. It begins:\n${text.slice(0, PREVIEW_LENGTH)}`;
  } catch {
    return `${text.slice(0, MAX_INLINE_LENGTH)}\n[The rest is cut.]`;
  }
}

/** `label` is such as `PostToolUse:Bash hook additional context`. */
export function labelled(label: string, texts: string[], occasion: Occasion): string[] {
  return texts.map((text) => {
    const body = withToolNote(bounded(text, occasion), occasion.context.host);
    return `<system-reminder>\n${label}: ${body}\n</system-reminder>`;
  });
}
