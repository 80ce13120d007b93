// Loads the native SQLite driver, which works only in a Node that matches its build.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type BetterSqlite from "better-sqlite3";
import { bundlePath } from "../../protocol/launch.ts";
import { messageOf, UserError } from "../errors.ts";

export type Database = BetterSqlite.Database;

const load = createRequire(import.meta.url);

function driverError(cause: string): UserError {
  const fix = `Run \`npm install better-sqlite3\` and \`npm rebuild better-sqlite3\` in ${dirname(bundlePath("."))} with this Node`;
  return new UserError(`ocb's SQLite driver does not work in Node ${process.versions.node} (${cause}). ${fix}.`);
}

export function openDatabase(file: string, options?: BetterSqlite.Options): Database {
  let Driver: typeof BetterSqlite;
  try {
    const { version } = load("better-sqlite3/package.json") as { version: string };
    // That pair ends in a segmentation fault, which nothing can catch.
    if (Number.parseInt(version, 10) >= 13 && Number.parseInt(process.versions.node, 10) < 22) {
      throw new Error(`better-sqlite3 ${version} needs Node 22`);
    }
    Driver = load("better-sqlite3");
    new Driver(":memory:").close();
  } catch (error) {
    throw driverError(messageOf(error).split("\n")[0] ?? "");
  }
  return new Driver(file, options);
}

export function sqliteCode(error: unknown): string {
  return (error as { code?: string }).code ?? "";
}
