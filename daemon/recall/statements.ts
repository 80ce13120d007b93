import type BetterSqlite from "better-sqlite3";
import type { Database } from "../state/sqlite.ts";

export type Prepare = <Row = unknown>(sql: string) => BetterSqlite.Statement<unknown[], Row>;

/** Compiles each statement once, so that SQL can stand where it is used. */
export function statementCache(database: Database): Prepare {
  const statements = new Map<string, BetterSqlite.Statement>();
  return ((sql: string) => {
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    return statements.get(sql);
  }) as Prepare;
}
