// Loads the native SQLite driver, which works only in a Node that matches its build.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import type BetterSqlite from "better-sqlite3";
import { bundlePath } from "../../protocol/launch.ts";
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";

export type Database = BetterSqlite.Database;

const load = createRequire(import.meta.url);

let Driver: typeof BetterSqlite | undefined;

function loadDriver(): typeof BetterSqlite {
  const { node } = process.versions;
  let fix = `Run \`npm rebuild better-sqlite3\` in ${dirname(bundlePath("."))} with this Node`;
  try {
    const { version } = load("better-sqlite3/package.json") as { version: string };
    // That pair ends in a segmentation fault, which nothing can catch.
    if (Number.parseInt(version, 10) >= 13 && Number.parseInt(node, 10) < 22) {
      fix = "Run `ocb` with Node 22 or later";
      throw new Error(`better-sqlite3 ${version} needs Node 22`);
    }
    const loaded: typeof BetterSqlite = load("better-sqlite3");
    // The native part loads with the first database.
    new loaded(":memory:").close();
    return loaded;
  } catch (error) {
    const isOtherNode = messageOf(error).includes("NODE_MODULE_VERSION");
    const cause = isOtherNode ? "it was built for another version" : messageOf(error).split("\n")[0];
    throw new UserError(`ocb's SQLite driver does not work in Node ${node} (${cause}). ${fix}, or install ocb again.`);
  }
}

export function openDatabase(file: string, options?: BetterSqlite.Options): Database {
  Driver ??= loadDriver();
  return new Driver(file, options);
}

export function sqliteCode(error: unknown): string {
  return (error as { code?: string }).code ?? "";
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(sqliteCode(error));
}
