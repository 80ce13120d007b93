// The private file that holds a copy of the conversation text and its trigrams. It is a cache: losing it costs time.
import { chmodSync, closeSync, existsSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Database, openDatabase } from "../state/sqlite.ts";
import { type Prepare, statementCache } from "./statements.ts";
import { fold } from "./text.ts";

/** Raise the first number with any change to the schema. Which letters have a case depends on the second. */
const FORMAT = 1 * 1000 + Number.parseInt(process.versions.unicode ?? "0", 10);

/** A message's key is its time multiplied by this, plus a counter. So every table can be walked newest first. */
export const KEYS_PER_MS = 1024;

const SCHEMA = `
  CREATE TABLE sessions (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version TEXT NOT NULL, size INTEGER NOT NULL);
  CREATE TABLE messages (
    key INTEGER PRIMARY KEY, session INTEGER NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, role TEXT NOT NULL, time INTEGER NOT NULL
  );
  CREATE INDEX messages_in_order ON messages (session, position, role);
  -- Apart from messages and from each other, so that a filter or a scan reads no more pages than it needs.
  CREATE TABLE bodies (key INTEGER PRIMARY KEY, parts TEXT NOT NULL);
  CREATE TABLE folded (key INTEGER PRIMARY KEY, text TEXT NOT NULL);
  -- The messages that trigrams lacks so far. A search scans these.
  CREATE TABLE backlog (key INTEGER PRIMARY KEY);
  CREATE VIRTUAL TABLE trigrams USING fts5(text, content='', columnsize=0, tokenize='trigram case_sensitive 1');
  -- Has a row for as long as trigrams still holds traces of removed text.
  CREATE TABLE purge (due INTEGER PRIMARY KEY);
  CREATE VIRTUAL TABLE occurrences USING fts5vocab(trigrams, instance);
  PRAGMA user_version = ${FORMAT};
`;

export interface SideFile {
  database: Database;
  prepare: Prepare;
  /** False once the file has been deleted or replaced. */
  isInPlace(): boolean;
}

/** SQLite ends a text at NUL, and reads the two non-characters as U+FFFD. */
export function searchable(text: string): string {
  return fold(text).replace(/[\0\uFFFE\uFFFF]/g, "\uFFFD");
}

export function removeSideFile(file: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
}

function initialise(database: Database): void {
  // Deleted text is overwritten, and nothing spills into the temporary folder.
  database.exec(`
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${8 * 2 ** 20};
    PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
  `);
  const format = (): unknown => database.pragma("user_version", { simple: true });
  // While one daemon replaces another, two processes may get here together.
  if (format() === 0) database.transaction(() => format() === 0 && database.exec(SCHEMA)).immediate();
  if (format() !== FORMAT) throw new Error("another version of ocb or Node wrote it");
}

export function openSideFile(file: string): SideFile {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!existsSync(file)) {
    removeSideFile(file);
    closeSync(openSync(file, "a", 0o600));
  }
  // SQLite gives its own two files this one's mode.
  chmodSync(file, 0o600);
  const { ino } = statSync(file);
  const database = openDatabase(file);
  try {
    initialise(database);
  } catch (error) {
    database.close();
    throw error;
  }
  const isInPlace = (): boolean => statSync(file, { throwIfNoEntry: false })?.ino === ino;
  return { database, prepare: statementCache(database), isInPlace };
}
