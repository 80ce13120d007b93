// The only door to OpenCode's database. It never writes, and no read lasts longer than one session takes.

import { statSync } from "node:fs";
import type { RecalledMessage } from "../../protocol/recall.ts";
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";
import { type Database, openDatabase, sqliteCode } from "../state/sqlite.ts";
import { type Catalog, catalogReader, type Layout, type Schema, SESSION_TABLES, type Session } from "./catalog.ts";
import { readConversation } from "./conversation.ts";
import { type Prepare, statementCache } from "./statements.ts";

const LOCK_WAIT_MS = 2000;
const MESSAGE_TABLES = { v1: "message", v2: "session_message" } as const;

interface Connection {
  database: Database;
  prepare: Prepare;
  readCatalog(schema: Schema): Catalog;
  /** Of the file when it was opened. */
  inode: bigint;
  changed: bigint;
  cached?: { dataVersion: unknown; catalog: Catalog };
}

export class MissingDatabaseError extends UserError {}

function explain(file: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const code = sqliteCode(error);
  const subject = `OpenCode's database ${file}`;
  const cause = messageOf(error);
  if (code === "ENOENT") {
    return new MissingDatabaseError(
      `${subject} does not exist. Run OpenCode once, or set OPENCODE_DB_PATH to its file.`,
    );
  }
  if (/BUSY|LOCKED/.test(code)) return new UserError(`${subject} is locked by another program. Try again shortly.`);
  if (/CORRUPT|NOTADB/.test(code)) return new UserError(`${subject} is corrupt, or is no database (${cause}).`);
  if (/^no such (table|column)/.test(cause)) {
    return new UserError(`${subject} has an unknown layout (${cause}). ocb reads those of OpenCode 1.x and 2.x.`);
  }
  return new UserError(`${subject} cannot be read (${cause}).`);
}

function readSchema(prepare: Prepare): Schema {
  const tables = new Set(prepare<string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all());
  const layouts = (["v1", "v2"] satisfies Layout[]).filter((layout) => tables.has(SESSION_TABLES[layout]));
  if (layouts.length === 0) throw new Error("no such table: session or session_v2");
  return { layouts, tables };
}

export class Reader {
  private connection?: Connection;

  constructor(private readonly file: string) {}

  /** All that is committed now. The same object for as long as nothing changes. */
  catalog(): Catalog {
    return this.read((connection) => {
      const { prepare, readCatalog } = connection;
      const dataVersion = prepare("PRAGMA data_version").pluck().get();
      if (!connection.cached || connection.cached.dataVersion !== dataVersion) {
        connection.cached = { dataVersion, catalog: readCatalog(readSchema(prepare)) };
      }
      return connection.cached.catalog;
    });
  }

  conversation(session: Session): RecalledMessage[] {
    return this.read(({ prepare }) => readConversation(prepare, session));
  }

  /** Finds messages without text too. */
  locateMessage(id: string): { session: string; time: number } | undefined {
    return this.read(({ prepare }) => {
      const selects = readSchema(prepare).layouts.map(
        (layout) => `SELECT session_id AS session, time_created AS time FROM ${MESSAGE_TABLES[layout]} WHERE id = :id`,
      );
      return prepare<{ session: string; time: number }>(selects.join(" UNION ALL ")).get({ id });
    });
  }

  /** An open connection keeps OpenCode from removing its write-ahead log on exit. The next read opens a new one. */
  close(): void {
    this.connection?.database.close();
    this.connection = undefined;
  }

  private read<Result>(work: (connection: Connection) => Result): Result {
    try {
      const connection = this.connect();
      return connection.database.transaction(work)(connection);
    } catch (error) {
      this.close();
      throw explain(this.file, error);
    }
  }

  private connect(): Connection {
    const { ino: inode, ctimeNs: changed } = statSync(this.file, { bigint: true });
    // A connection keeps answering from a file that was replaced, and from its cache of one that was overwritten.
    if (this.connection?.inode === inode && this.connection.changed === changed) return this.connection;
    this.close();
    const database = openDatabase(this.file, { readonly: true, fileMustExist: true, timeout: LOCK_WAIT_MS });
    const prepare = statementCache(database);
    this.connection = { database, prepare, readCatalog: catalogReader(prepare, String(inode)), inode, changed };
    // A sort that spills must not leave conversation text in the temporary folder.
    database.pragma("temp_store = MEMORY");
    return this.connection;
  }
}
