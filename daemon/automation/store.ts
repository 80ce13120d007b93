// Queues, goals and the windows that attend to them, in the state file.
import type { Automation } from "../../protocol/automation.ts";
import type { Environment } from "../../protocol/paths.ts";
import { stateFile } from "../state/state-file.ts";
import { expireClaim } from "./claims.ts";

const EMPTY = JSON.stringify({ queue: [] } satisfies Automation);

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Runs `update` on the session's state in one transaction. If it throws, nothing changes. */
export function updateAutomation<Result>(
  env: Environment,
  session: string,
  update: (state: Automation, now: number) => Result,
): { result: Result; state: Automation; isChanged: boolean } {
  const database = stateFile(env);
  return database.transaction(() => {
    const row = database.prepare<[string], string>("SELECT state FROM automation WHERE session = ?").pluck();
    const before = row.get(session) ?? EMPTY;
    const state: Automation = JSON.parse(before);
    const now = Date.now();
    expireClaim(state, isAlive, now);
    const result = update(state, now);
    const after = JSON.stringify(state);
    const isChanged = after !== before;
    if (isChanged && after === EMPTY) database.prepare("DELETE FROM automation WHERE session = ?").run(session);
    else if (isChanged) database.prepare("REPLACE INTO automation VALUES (?, ?)").run(session, after);
    return { result, state, isChanged };
  })();
}

export function recordWindow(env: Environment, pid: number, session: string | undefined): void {
  const database = stateFile(env);
  const pids = database.prepare<[], number>("SELECT pid FROM windows").pluck().all();
  for (const gone of pids.filter((other) => other === pid || !isAlive(other))) {
    database.prepare("DELETE FROM windows WHERE pid = ?").run(gone);
  }
  if (session) database.prepare("INSERT INTO windows VALUES (?, ?)").run(pid, session);
}

export function isAttended(env: Environment, session: string): boolean {
  const pids = stateFile(env).prepare<[string], number>("SELECT pid FROM windows WHERE session = ?").pluck();
  return pids.all(session).some(isAlive);
}
