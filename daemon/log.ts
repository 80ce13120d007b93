// The daemon's log. It never takes an environment, a prompt or tool data.
import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Logger } from "pino";
import { type Environment, ocbDirectory } from "../protocol/paths.ts";
import { MAX_LOG_BYTES } from "./limits.ts";

type Log = Pick<Logger, "info" | "warn" | "error">;

const discard = (): void => {};

/** Silent until a daemon opens it, so that a command which runs the same code writes no log. */
export let log: Log = { info: discard, warn: discard, error: discard };

export function logPath(env: Environment): string {
  return join(ocbDirectory(env, "STATE"), "daemon.log");
}

/** Holds nothing open, so the log outlasts a full disk or its own removal, and two daemons can share it. */
function append(file: string, line: string): void {
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    else if (size > MAX_LOG_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // A full disk costs the line, not the daemon.
  }
}

export async function openLog(env: Environment): Promise<void> {
  const { default: pino } = await import("pino");
  const file = logPath(env);
  const options = { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime };
  log = pino(options, { write: (line) => append(file, line) });
}

/** Locates an unexpected error without its message, which may quote a user's data. */
export function traceOf(error: unknown): object {
  if (!(error instanceof Error)) return {};
  const frames = error.stack?.replace(error.message, "").match(/(?<=^\s+at ).*/gm);
  return { error: error.name, code: (error as NodeJS.ErrnoException).code, frames };
}
