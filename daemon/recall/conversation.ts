// What the user and the assistant said in one session: no tool data, reasoning, summary, injected or reverted text.
import type { RecalledMessage, Role } from "../../protocol/recall.ts";
import { SESSION_TABLES, type Session } from "./catalog.ts";
import type { Prepare } from "./statements.ts";

/** Only a user message grows this large, by the diffs that 1.x stores in it. Loading one can take hundreds of MB. */
const MAX_MESSAGE_BYTES = 4 * 2 ** 20;

/** The first message, or the first part of it, that a revert hides. */
interface Revert {
  message: string | null;
  part: string | null;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

/** SQLite's own decoding garbles unpaired surrogates, so each text comes as JSON. */
function readV1Parts(prepare: Prepare, session: string, revert: Revert): Map<string, string[]> {
  const rows = prepare<{ id: string; message: string; json: string | null }>(
    `SELECT id, message_id AS message, data -> 'text' AS json FROM part
     WHERE session_id = ? AND CASE WHEN data GLOB '{"type":"tool"*' THEN 0 WHEN json_valid(data) THEN
       data ->> 'type' = 'text' AND data ->> 'synthetic' IS NOT 1 AND data ->> 'ignored' IS NOT 1 END
     ORDER BY id`,
  );
  const parts = new Map<string, string[]>();
  for (const { id, message, json } of rows.all(session)) {
    const text: unknown = JSON.parse(json ?? "null");
    if (!isText(text) || (message === revert.message && id >= (revert.part ?? ""))) continue;
    if (!parts.has(message)) parts.set(message, []);
    parts.get(message)?.push(text);
  }
  return parts;
}

function readV1(prepare: Prepare, session: string, revert: Revert): RecalledMessage[] {
  const partsByMessage = readV1Parts(prepare, session, revert);
  const rows = prepare<{ id: string; time: number }>(
    "SELECT id, time_created AS time FROM message WHERE session_id = ? ORDER BY time_created, id",
  );
  const roles = prepare<string | null>(
    `SELECT CASE WHEN octet_length(data) > ${MAX_MESSAGE_BYTES} THEN 'user'
       WHEN json_valid(data) AND json_type(data, '$.summary') IS NOT 'true' THEN data ->> 'role' END
     FROM message WHERE id = ?`,
  ).pluck();
  const messages: RecalledMessage[] = [];
  for (const { id, time } of rows.all(session)) {
    const parts = partsByMessage.get(id);
    const role = parts && roles.get(id);
    if (parts && (role === "user" || role === "assistant")) messages.push({ id, role, time, parts });
    if (id === revert.message) break;
  }
  return messages;
}

function readV2(prepare: Prepare, session: string, revert: Revert): RecalledMessage[] {
  const rows = prepare<{ id: string; role: Role; time: number; json: string }>(
    `SELECT id, type AS role, time_created AS time,
       CASE WHEN type NOT IN ('user', 'assistant') OR NOT json_valid(data) THEN '[]'
         WHEN type = 'user' THEN json_array(data -> 'text')
         ELSE (SELECT json_group_array(item.value -> 'text') FROM json_each(data, '$.content') item
               WHERE item.type = 'object' AND item.value ->> 'type' = 'text') END AS json
     FROM session_message WHERE session_id = ? ORDER BY seq`,
  );
  const messages: RecalledMessage[] = [];
  for (const { json, ...message } of rows.all(session)) {
    if (message.id === revert.message) break;
    const parts = (JSON.parse(json) as unknown[]).filter(isText);
    if (parts.length > 0) messages.push({ ...message, parts });
  }
  return messages;
}

/** In order, without the messages that have no text. A row that does not parse is passed over. */
export function readConversation(prepare: Prepare, { id, layout }: Session): RecalledMessage[] {
  const revert = prepare<Revert>(
    `SELECT revert ->> 'messageID' AS message, revert ->> 'partID' AS part
     FROM ${SESSION_TABLES[layout]} WHERE id = ? AND json_valid(revert)`,
  ).get(id) ?? { message: null, part: null };
  return (layout === "v1" ? readV1 : readV2)(prepare, id, revert);
}
