// Looks at and stops a daemon from outside.
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../protocol/client.ts";
import { type Environment, socketPath } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { isDaemonProcess, lockHolder } from "./lock.ts";

/** How long a stopping daemon lets running hooks finish. */
export const DRAIN_MS = 30_000;

const PROBE_MS = 2000;

export function probe(env: Environment): Promise<Health | undefined> {
  return createClient(env)
    .call("health", {}, { neverStart: true, silenceMs: PROBE_MS })
    .catch(() => undefined);
}

export function signalDaemon(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}

/** Resolves to the pid that was stopped, once it is gone. */
export async function stopDaemon(env: Environment): Promise<number | undefined> {
  const answering = (await probe(env))?.pid;
  const pid = answering ?? lockHolder(socketPath(env));
  if (!pid) return undefined;
  signalDaemon(pid, "SIGTERM");
  const killAt = Date.now() + (answering ? DRAIN_MS + PROBE_MS : 0);
  while (isDaemonProcess(pid)) {
    if (Date.now() > killAt) signalDaemon(pid, "SIGKILL");
    await sleep(20);
  }
  return pid;
}
