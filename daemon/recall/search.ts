// Finds the newest messages that contain a text. SQL proposes candidates and never misses one; `findMatch` decides.
import type { Role } from "../../protocol/recall.ts";
import { KEYS_PER_MS, searchable } from "./side-file.ts";
import type { Prepare } from "./statements.ts";
import { findMatch, snippetAround } from "./text.ts";
import type { Period } from "./time.ts";
import { firstKeyAt, type StoredSession } from "./writes.ts";

/** Scanning this much text is quicker than passing over the index's hits in all other sessions. */
const SMALL_SCOPE_CHARACTERS = 1_000_000;
/** One or two characters that occur more often than this are common enough for a scan to end early. */
const MAX_OCCURRENCES = 5000;
/** Each trigram that is looked up costs time, and more than these rule out little more. */
const PHRASE_CHARACTERS = 12;
const MAX_FURTHER_TRIGRAMS = 6;
/** When a millisecond runs out of keys, its messages take those of the next ones. */
const KEY_OVERFLOW_MS = 60_000;

export interface Search extends Period {
  query: string;
  role?: Role;
  sessions: StoredSession[];
  /** By session key, the position from which messages are left out. */
  cutOffs: Map<number, number>;
  count: number;
}

export interface Match {
  key: number;
  session: number;
  message: string;
  role: Role;
  time: number;
  snippet: string;
}

/** A query for the `key` of some messages, and the value of its `:argument`. */
type Candidates = [sql: string, argument?: string];

const EVERYTHING: Candidates = ["SELECT key FROM folded"];
const BACKLOG: Candidates = ["SELECT key FROM backlog"];
const IN_SCOPE: Candidates = [
  `SELECT key FROM folded
   WHERE key IN (SELECT key FROM messages WHERE session IN (SELECT value FROM json_each(:sessions)))`,
];

/** The text's start as a phrase, and trigrams from all over the rest, in case many messages share that start. */
function trigramQuery(characters: string[]): string {
  const terms = new Set([characters.slice(0, PHRASE_CHARACTERS).join("")]);
  const stride = Math.max(3, Math.ceil((characters.length - PHRASE_CHARACTERS) / MAX_FURTHER_TRIGRAMS));
  for (let end = characters.length; end > PHRASE_CHARACTERS; end -= stride) {
    terms.add(characters.slice(end - 3, end).join(""));
  }
  return [...terms].map((term) => `"${term.replaceAll('"', '""')}"`).join(" AND ");
}

/** Between them, these hold every match exactly once. */
function plan(prepare: Prepare, needle: string, sessions: StoredSession[]): Candidates[] {
  if (sessions.reduce((sum, { size }) => sum + size, 0) <= SMALL_SCOPE_CHARACTERS) return [IN_SCOPE];
  const characters = [...needle];
  if (characters.length >= 3) {
    return [["SELECT rowid AS key FROM trigrams WHERE trigrams MATCH :argument", trigramQuery(characters)], BACKLOG];
  }
  const { count, keys } = prepare(
    `SELECT count(*) AS count, json_group_array(doc) AS keys
     FROM (SELECT doc FROM occurrences WHERE term >= ? AND term <= ? LIMIT ${MAX_OCCURRENCES})`,
  ).get(needle, `${needle}\u{10FFFF}\u{10FFFF}`) as { count: number; keys: string };
  if (count === MAX_OCCURRENCES) return [EVERYTHING];
  return [["SELECT key FROM folded WHERE key IN (SELECT value FROM json_each(:argument))", keys], BACKLOG];
}

function verify(prepare: Prepare, [candidates, argument]: Candidates, needle: string, search: Search): Match[] {
  const { query, role = null, since, until, cutOffs, count } = search;
  // CROSS JOIN fixes the order of the loops, so the walk is newest first and stops when it has enough.
  const rows = prepare<Omit<Match, "snippet"> & { position: number; parts: string }>(
    `SELECT m.key, m.session, m.position, m.id AS message, m.role, m.time, bodies.parts
     FROM (${candidates}) c CROSS JOIN messages m ON m.key = c.key
       CROSS JOIN folded ON folded.key = c.key CROSS JOIN bodies ON bodies.key = c.key
     WHERE c.key BETWEEN :firstKey AND :lastKey AND m.time BETWEEN :since AND :until
       AND +m.session IN (SELECT value FROM json_each(:sessions)) AND (:role IS NULL OR m.role = :role)
       AND instr(folded.text, :needle)
     ORDER BY c.key DESC`,
  ).iterate({
    argument,
    role,
    since,
    until,
    // FTS5 ignores bounds that are not integers, and the driver binds every number as a real.
    firstKey: BigInt(firstKeyAt(since)),
    lastKey: BigInt(firstKeyAt(until) + KEY_OVERFLOW_MS * KEYS_PER_MS),
    sessions: JSON.stringify(search.sessions.map(({ key }) => key)),
    needle,
  });
  const matches: Match[] = [];
  for (const { parts, position, ...row } of rows) {
    if (position >= (cutOffs.get(row.session) ?? Number.POSITIVE_INFINITY)) continue;
    const snippet = firstSnippet(JSON.parse(parts), query);
    if (snippet !== undefined && matches.push({ ...row, snippet }) === count) break;
  }
  return matches;
}

function firstSnippet(parts: string[], query: string): string | undefined {
  for (const part of parts) {
    const span = findMatch(part, query);
    if (span) return snippetAround(part, span);
  }
  return undefined;
}

export function findMatches(prepare: Prepare, search: Search): Match[] {
  const needle = searchable(search.query);
  return plan(prepare, needle, search.sessions)
    .flatMap((candidates) => verify(prepare, candidates, needle, search))
    .sort((a, b) => b.key - a.key)
    .slice(0, search.count);
}
