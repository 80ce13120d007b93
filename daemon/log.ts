// The daemon's log. It never takes an environment, a prompt or tool data.
import { join } from "node:path";
import type { Logger } from "pino";
import { type Environment, ocbDirectory } from "../protocol/paths.ts";

type Log = Pick<Logger, "info" | "warn" | "error">;

const discard = (): void => {};

/** Silent until a daemon opens it, so that a command which runs the same code writes no log. */
export let log: Log = { info: discard, warn: discard, error: discard };

export function logPath(env: Environment): string {
  return join(ocbDirectory(env, "STATE"), "daemon.log");
}

export async function openLog(env: Environment): Promise<void> {
  const [{ default: pino }, { createStream }] = await Promise.all([import("pino"), import("rotating-file-stream")]);
  const file = createStream("daemon.log", { path: ocbDirectory(env, "STATE"), size: "2M", rotate: 1, mode: 0o600 });
  // A full disk costs the log, not the daemon.
  file.on("error", discard);
  log = pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime }, file);
}
