// Writes a database as OpenCode would, with the columns and indexes that a reader can notice.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import type { Layout } from "../../daemon/recall/catalog.ts";
import { statementCache } from "../../daemon/recall/statements.ts";

export type { Layout };
export const LAYOUTS: Layout[] = ["v1", "v2"];

const SESSION_COLUMNS = `id text PRIMARY KEY, project_id text NOT NULL, parent_id text, directory text NOT NULL,
  title text, revert text, time_created integer NOT NULL, time_updated integer NOT NULL`;
const ROW_COLUMNS = `id text PRIMARY KEY, session_id text NOT NULL, time_created integer NOT NULL, data text NOT NULL`;

const SHARED = `
  CREATE TABLE IF NOT EXISTS project (id text PRIMARY KEY, worktree text NOT NULL, name text);
  CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id text PRIMARY KEY, seq integer NOT NULL);
  CREATE TABLE IF NOT EXISTS session_message (type text NOT NULL, seq integer NOT NULL, ${ROW_COLUMNS});
  CREATE UNIQUE INDEX IF NOT EXISTS session_message_session_seq_idx ON session_message (session_id, seq);`;

const SCHEMAS = {
  v1: `
    CREATE TABLE session (${SESSION_COLUMNS});
    CREATE TABLE message (${ROW_COLUMNS});
    CREATE TABLE part (message_id text NOT NULL, ${ROW_COLUMNS});
    CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
    CREATE INDEX part_message_id_id_idx ON part (message_id, id);
    CREATE INDEX part_session_idx ON part (session_id);`,
  v2: `
    CREATE TABLE session_v2 (${SESSION_COLUMNS});
    CREATE TABLE kv (key text PRIMARY KEY, value text NOT NULL);`,
};

/** A string is a text part. */
export type Part = string | { type: string; [key: string]: unknown };

export interface SessionFields {
  id?: string;
  layout?: Layout;
  directory: string;
  /** Default: the directory, as the id of a project that has it as its worktree. */
  project?: string;
  title?: string | null;
  parent?: string;
}

export interface MessageFields {
  id?: string;
  time?: number;
  /** More keys for the message's JSON. */
  data?: object;
}

export class OpenCodeDatabase {
  readonly sql: Database.Database;
  /** Each write happens a second after the last. */
  clock = Date.parse("2026-03-01T00:00Z");
  private readonly prepare;
  private readonly layouts = new Map<string, Layout>();
  private count = 0;

  constructor(
    readonly file: string,
    private readonly schemas: Layout[],
  ) {
    mkdirSync(dirname(file), { recursive: true });
    this.sql = new Database(file);
    this.sql.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${SHARED}`);
    for (const layout of schemas) this.sql.exec(SCHEMAS[layout]);
    this.prepare = statementCache(this.sql);
  }

  addSession(fields: SessionFields) {
    const { id = this.nextId("ses"), layout = this.schemas[0]!, directory, project = directory } = fields;
    const { title = "Untitled", parent = null } = fields;
    this.layouts.set(id, layout);
    this.run("INSERT OR IGNORE INTO project VALUES (?, ?, NULL)", project, project === "global" ? "/" : directory);
    const time = this.tick();
    const values = [id, project, parent, directory, title, time, time];
    this.run(`INSERT INTO ${this.table(id)} VALUES (?, ?, ?, ?, ?, NULL, ?, ?)`, ...values);
    this.advance(id);
    return id;
  }

  /** On 2.x, `role` may be any type of row. */
  addMessage(session: string, role: string, parts: Part | Part[], fields: MessageFields = {}) {
    const { id = this.nextId("msg"), time = this.tick(), data } = fields;
    if (this.layouts.get(session) === "v1") {
      this.run("INSERT INTO message VALUES (?, ?, ?, ?)", id, session, time, JSON.stringify({ role, ...data }));
    } else this.run("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, '{}')", role, ++this.count, id, session, time);
    this.setParts(session, id, parts);
    this.run(`UPDATE ${this.table(session)} SET time_updated = ? WHERE id = ?`, time, session);
    return id;
  }

  /** Like deleting and renaming, this moves the session's sequence number and not its time. */
  setParts(session: string, message: string, parts: Part | Part[]) {
    const content = [parts].flat().map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
    if (this.layouts.get(session) === "v1") {
      this.run("DELETE FROM part WHERE message_id = ?", message);
      for (const part of content) {
        this.run("INSERT INTO part VALUES (?, ?, ?, 0, ?)", message, this.nextId("prt"), session, JSON.stringify(part));
      }
    } else {
      const [assistant, other] = [JSON.stringify({ content }), JSON.stringify({ text: content[0]?.text })];
      this.run(
        "UPDATE session_message SET data = iif(type = 'assistant', ?, ?) WHERE id = ?",
        assistant,
        other,
        message,
      );
    }
    this.advance(session);
  }

  deleteMessage(session: string, message: string) {
    this.setParts(session, message, []);
    this.run(`DELETE FROM ${this.layouts.get(session) === "v1" ? "message" : "session_message"} WHERE id = ?`, message);
  }

  deleteSession(session: string) {
    const tables = this.layouts.get(session) === "v1" ? ["part", "message"] : ["session_message"];
    for (const table of tables) this.run(`DELETE FROM ${table} WHERE session_id = ?`, session);
    this.run(`DELETE FROM ${this.table(session)} WHERE id = ?`, session);
    this.run("DELETE FROM event_sequence WHERE aggregate_id = ?", session);
  }

  revert(session: string, revert: { messageID: string; partID?: string } | null) {
    this.run(`UPDATE ${this.table(session)} SET revert = ? WHERE id = ?`, revert && JSON.stringify(revert), session);
    this.advance(session);
  }

  /** Marks the session as changed. */
  advance(session: string) {
    this.run("INSERT INTO event_sequence VALUES (?, 0) ON CONFLICT DO UPDATE SET seq = seq + 1", session);
  }

  private run(sql: string, ...values: unknown[]) {
    this.prepare(sql).run(...values);
  }

  private table(session: string) {
    return this.layouts.get(session) === "v1" ? "session" : "session_v2";
  }

  private tick() {
    this.clock += 1000;
    return this.clock;
  }

  private nextId(prefix: string) {
    return `${prefix}_${String(++this.count).padStart(26, "0")}`;
  }
}
