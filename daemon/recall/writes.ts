// Every change to the side file. The caller holds the transaction.
import type { RecalledMessage } from "../../protocol/recall.ts";
import type { Session } from "./catalog.ts";
import { KEYS_PER_MS, searchable } from "./side-file.ts";
import type { Prepare } from "./statements.ts";

const MAX_KEYED_TIME = 2 ** 42;

/** Erasing trigrams in place is a hundred times slower than adding them. Past this much, a purge follows instead. */
const MAX_BYTES_ERASED_IN_PLACE = 8 * 1024;

/** Puts a character behind the last two, so that every one or two characters of a text begin some trigram. */
const PADDING = "\n\n";

export interface StoredSession {
  key: number;
  version: string;
  /** Characters of text. */
  size: number;
}

interface StoredMessage extends Omit<RecalledMessage, "parts"> {
  key: number;
  position: number;
  parts: string;
}

export function firstKeyAt(time: number): number {
  return Math.min(Math.max(Math.floor(time) || 0, 0), MAX_KEYED_TIME) * KEYS_PER_MS;
}

function freeKey(prepare: Prepare, time: number): number {
  const lastKey = prepare<number | null>("SELECT max(key) FROM messages WHERE key >= ? AND key < ?").pluck();
  for (let first = firstKeyAt(time); ; first += KEYS_PER_MS) {
    const key = (lastKey.get(first, first + KEYS_PER_MS) ?? first - 1) + 1;
    if (key < first + KEYS_PER_MS) return key;
  }
}

function addMessage(prepare: Prepare, session: number, position: number, message: RecalledMessage): void {
  const { id, role, time, parts } = message;
  const key = freeKey(prepare, time);
  prepare("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)").run(key, session, position, id, role, time);
  prepare("INSERT INTO bodies VALUES (?, ?)").run(key, JSON.stringify(parts));
  prepare("INSERT INTO folded VALUES (?, ?)").run(key, searchable(parts.join("\n")) + PADDING);
  prepare("INSERT INTO backlog VALUES (?)").run(key);
}

export function removeMessages(prepare: Prepare, keys: number[]): void {
  if (keys.length === 0) return;
  const json = JSON.stringify(keys);
  const listed = "key IN (SELECT value FROM json_each(?))";
  const indexed = `FROM folded WHERE ${listed} AND key NOT IN backlog`;
  const bytes = prepare<number>(`SELECT total(octet_length(text)) ${indexed}`).pluck().get(json) as number;
  const isErasedInPlace = bytes <= MAX_BYTES_ERASED_IN_PLACE;
  prepare(`INSERT INTO trigrams (trigrams, rank) VALUES ('secure-delete', ${Number(isErasedInPlace)})`).run();
  if (!isErasedInPlace) prepare("INSERT OR IGNORE INTO purge VALUES (1)").run();
  prepare(`INSERT INTO trigrams (trigrams, rowid, text) SELECT 'delete', key, text ${indexed} ORDER BY key`).run(json);
  for (const table of ["messages", "bodies", "folded", "backlog"]) {
    prepare(`DELETE FROM ${table} WHERE ${listed}`).run(json);
  }
}

/** Merges some pages of the trigrams, and says whether it is done. A merge of everything drops what was removed. */
export function purgeTrigrams(prepare: Prepare, pages: number): boolean {
  const changes = prepare<number>("SELECT total_changes()").pluck();
  const before = changes.get() as number;
  prepare("INSERT INTO trigrams (trigrams, rank) VALUES ('merge', ?)").run(BigInt(-pages));
  // This is how FTS5 tells that it found nothing to merge.
  const isDone = (changes.get() as number) - before < 2;
  if (isDone) prepare("DELETE FROM purge").run();
  return isDone;
}

/** Adds what is new, and returns the keys of the messages that must be removed. */
export function storeSession(
  prepare: Prepare,
  { id, version }: Session,
  messages: RecalledMessage[],
): { stored: StoredSession; obsolete: number[] } {
  const size = messages.flatMap(({ parts }) => parts).reduce((sum, part) => sum + part.length, 0);
  const stored = prepare<StoredSession>(
    `INSERT INTO sessions (id, version, size) VALUES (:id, :version, :size)
     ON CONFLICT (id) DO UPDATE SET version = :version, size = :size RETURNING key, version, size`,
  ).get({ id, version, size }) as StoredSession;
  const rows = prepare<StoredMessage>(
    "SELECT key, position, id, role, time, parts FROM messages JOIN bodies USING (key) WHERE session = ?",
  );
  const obsolete = new Map(rows.all(stored.key).map((row) => [row.id, row]));
  for (const [position, message] of messages.entries()) {
    const old = obsolete.get(message.id);
    if (old?.role === message.role && old.time === message.time && old.parts === JSON.stringify(message.parts)) {
      obsolete.delete(message.id);
      if (old.position !== position) prepare("UPDATE messages SET position = ? WHERE key = ?").run(position, old.key);
    } else addMessage(prepare, stored.key, position, message);
  }
  return { stored, obsolete: [...obsolete.values()].map(({ key }) => key) };
}

export function removeSessions(prepare: Prepare, ids: string[]): void {
  const deletion = prepare<number>("DELETE FROM sessions WHERE id = ? RETURNING key").pluck();
  const keysOf = prepare<number>("SELECT key FROM messages WHERE session = ?").pluck();
  const keys = ids.flatMap((id) => keysOf.all(deletion.get(id)));
  removeMessages(prepare, keys);
}

/** Moves about this much text from the backlog into the trigrams, in the ascending order that FTS5 needs to batch. */
export function indexBacklog(prepare: Prepare, bytes: number): void {
  const sizes = prepare<{ key: number; size: number }>(
    "SELECT key, octet_length(text) AS size FROM backlog CROSS JOIN folded USING (key) ORDER BY backlog.key",
  );
  let lastKey = -1;
  let taken = 0;
  for (const { key, size } of sizes.iterate()) {
    lastKey = key;
    taken += size;
    if (taken >= bytes) break;
  }
  prepare(
    `INSERT INTO trigrams (rowid, text)
     SELECT key, text FROM backlog CROSS JOIN folded USING (key) WHERE backlog.key <= ? ORDER BY backlog.key`,
  ).run(lastKey);
  prepare("DELETE FROM backlog WHERE key <= ?").run(lastKey);
}
