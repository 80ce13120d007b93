// The one file that holds what users store: trust, queued drafts and goals.
import { closeSync, existsSync, mkdirSync, openSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, ocbDirectory } from "../../protocol/paths.ts";
import { UserError } from "../errors.ts";
import { log } from "../log.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Database, isDamage, openDatabase } from "./sqlite.ts";

const connections = new Map<string, { database: Database; inode: number }>();

export function statePath(env: Environment): string {
  return join(ocbDirectory(env, "DATA"), "state.db");
}

function openAndMigrate(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, "a", 0o600));
  const database = openDatabase(file);
  const version = (): number => database.pragma("user_version", { simple: true }) as number;
  try {
    if (database.pragma("quick_check", { simple: true }) !== "ok") {
      throw Object.assign(new Error("damaged"), { code: "SQLITE_CORRUPT" });
    }
    if (version() > MIGRATIONS.length)
      throw new UserError(`${file} was written by a newer ocb. Upgrade ocb to use it.`);
    // A removed draft must not linger in free pages.
    database.pragma("secure_delete = ON");
    const migrate = database.transaction(() => {
      for (const migration of MIGRATIONS.slice(version())) database.exec(migration);
      database.pragma(`user_version = ${MIGRATIONS.length}`);
    });
    if (version() < MIGRATIONS.length) migrate.immediate();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Opens the file on first use. A damaged one is set aside, never discarded. */
export function stateFile(env: Environment): Database {
  const file = statePath(env);
  const open = connections.get(file);
  if (open && open.inode === statSync(file, { throwIfNoEntry: false })?.ino) return open.database;
  open?.database.close();
  connections.delete(file);

  let database: Database;
  try {
    database = openAndMigrate(file);
  } catch (error) {
    if (!isDamage(error)) throw error;
    const aside = `${file}.damaged-${Date.now()}`;
    for (const suffix of ["", "-journal"]) if (existsSync(file + suffix)) renameSync(file + suffix, aside + suffix);
    log.error({ file, aside }, "The state file is damaged. It was set aside, and a new one takes its place.");
    database = openAndMigrate(file);
  }
  connections.set(file, { database, inode: statSync(file).ino });
  return database;
}

/** Damage can also strike a file that is open. Its next use then checks it again. */
export function closeStateFiles(): void {
  for (const { database } of connections.values()) database.close();
  connections.clear();
}
