// A session's conversation in Claude's transcript format. It is written only when a hook is about to run, and only
// what is new since the last time.

import { appendFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import type { TranscriptMessage } from "../../protocol/session.ts";
import { messageOf } from "../../protocol/text.ts";
import { log } from "../log.ts";
import type { Occasion } from "../sessions/occasion.ts";
import { Recent } from "../sessions/recent.ts";
import { PRIVATE, preparePrivateFile, privatePath } from "./private-files.ts";
import { toClaudeCall } from "./tool-names.ts";

const MAX_RESULT_LENGTH = 30_000;
const MAX_TRACKED_SESSIONS = 500;
const HOST_DEADLINE_MS = 10_000;

/** The last message is written again next time, since it may have grown. */
interface Progress {
  revision: number;
  size: number;
  last?: { id: string; offset: number; parent: string | null };
}

const progress = new Recent<Promise<Progress | undefined>>(MAX_TRACKED_SESSIONS);

export function transcriptPath({ context, session }: Occasion, id: string): string {
  return privatePath(context.env, session.rootId, id === session.rootId ? `${id}.jsonl` : `agent-${id}.jsonl`);
}

/** One line for each block, compact, because plugins search the file with grep. */
function linesOf(
  message: TranscriptMessage,
  firstParent: string | null,
  occasion: Occasion,
): { text: string; last: string | null } {
  const entries = message.parts.flatMap((part): [role: string, content: unknown][] => {
    if (part.type === "text")
      return [[message.role, message.role === "user" ? part.text : [{ type: "text", text: part.text }]]];
    const { name, input } = toClaudeCall(part, occasion);
    const content = part.output?.slice(0, MAX_RESULT_LENGTH);
    const result = { type: "tool_result", tool_use_id: part.id, content, is_error: part.isError ?? false };
    const use: [string, unknown] = ["assistant", [{ type: "tool_use", id: part.id, name, input }]];
    return content === undefined ? [use] : [use, ["user", [result]]];
  });
  const { session, project } = occasion;
  const timestamp = new Date(message.time ?? Date.now()).toISOString();
  let parentUuid = firstParent;
  const lines = entries.map(([role, content], position) => {
    const uuid = `${message.id}-${position}`;
    const place = {
      uuid,
      parentUuid,
      sessionId: session.rootId,
      isSidechain: session.id !== session.rootId,
      cwd: project.directory,
    };
    parentUuid = uuid;
    return `${JSON.stringify({ type: role, ...place, timestamp, message: { role, content } })}\n`;
  });
  return { text: lines.join(""), last: parentUuid };
}

async function update(file: string, before: Progress | undefined, occasion: Occasion): Promise<Progress | undefined> {
  const { revision } = occasion.session;
  const known = before?.size === statSync(file, { throwIfNoEntry: false })?.size ? before : undefined;
  if (known?.revision === revision) return known;
  const messages = await occasion.exchange.ask({ type: "transcript", from: known?.last?.id }, HOST_DEADLINE_MS);
  if (!messages) return known;

  const resumed = known?.last?.id === messages[0]?.id ? known?.last : undefined;
  let size = resumed?.offset ?? 0;
  let parent = resumed?.parent ?? null;
  let last = resumed;
  const texts = messages.map((message) => {
    last = { id: message.id, offset: size, parent };
    const { text, last: uuid } = linesOf(message, parent, occasion);
    size += Buffer.byteLength(text);
    parent = uuid;
    return text;
  });
  preparePrivateFile(occasion.context.env, file);
  if (resumed) truncateSync(file, resumed.offset);
  (resumed ? appendFileSync : writeFileSync)(file, texts.join(""), PRIVATE);
  return { revision, size, last };
}

/** Never fails: a guard matters more than its transcript. */
export async function updateTranscript(occasion: Occasion): Promise<void> {
  const file = transcriptPath(occasion, occasion.session.id);
  const next = (progress.get(file) ?? Promise.resolve(undefined))
    .then((before) => update(file, before, occasion))
    .catch((error) => void log.warn({ cause: messageOf(error) }, "A transcript was not written."));
  progress.set(file, next);
  await next;
}
