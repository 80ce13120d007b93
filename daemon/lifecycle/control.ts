// Looks at and stops a daemon from outside.
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../protocol/client.ts";
import { type Environment, socketPath, socketProblem } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { isDaemonProcess, lockHolder } from "./lock.ts";

/** How long a stopping daemon lets running hooks finish. */
export const DRAIN_MS = 30_000;

/** A holder of the lock that has not answered for this long is hung. */
export const HUNG_MS = 4000;

const PROBE_MS = 2000;

export function probe(env: Environment): Promise<Health | undefined> {
  return createClient(env)
    .call("health", {}, { neverStart: true, silenceMs: PROBE_MS })
    .catch(() => undefined);
}

export function signalDaemon(pid: number, signal: NodeJS.Signals): void {
  try {
    if (isDaemonProcess(pid)) process.kill(pid, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}

/** Resolves to the pid that was stopped, once it is gone. */
export async function stopDaemon(env: Environment): Promise<number | undefined> {
  const socket = socketPath(env);
  if (socketProblem(socket)) return undefined;
  const pid = lockHolder(socket) ?? (await probe(env))?.pid;
  if (!pid) return undefined;
  signalDaemon(pid, "SIGTERM");
  const since = Date.now();
  while (isDaemonProcess(pid)) {
    // A daemon that works gives up the lock at once, and only then drains.
    if (Date.now() - since > HUNG_MS + (lockHolder(socket) === pid ? 0 : DRAIN_MS)) signalDaemon(pid, "SIGKILL");
    await sleep(20);
  }
  return pid;
}
