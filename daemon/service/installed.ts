// Starts the daemon through a service manager, where a unit is installed for this copy of ocb and this socket.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { bundlePath } from "../../protocol/launch.ts";
import { type Environment, socketPath } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { Inputs } from "../files/inputs.ts";
import { probe } from "../lifecycle/control.ts";
import { launchd } from "./launchd.ts";
import type { CommandLine } from "./manager.ts";
import { systemd } from "./systemd.ts";

export const MANAGERS = { systemd, launchd };
export type ManagerName = keyof typeof MANAGERS;

/** Past this a client's own daemon stands in, and the service takes over from it when it comes up. */
const SERVICE_WAIT_MS = 4000;

export function runManager([program, ...args]: CommandLine, env: Environment, timeout: number): Promise<unknown> {
  return promisify(execFile)(program, args, { env, timeout });
}

export async function awaitDaemon(
  env: Environment,
  giveUpAt: number,
  isWanted: (health: Health) => boolean = () => true,
): Promise<Health | undefined> {
  while (Date.now() < giveUpAt) {
    const health = await probe(env);
    if (health && isWanted(health)) return health;
    await sleep(25);
  }
  return undefined;
}

/** Resolves to nothing when there is no such unit, or when its manager cannot help. */
export async function startInstalledService(env: Environment): Promise<Health | undefined> {
  const manager = Object.values(MANAGERS).find(({ mentions, unitPath }) =>
    mentions(new Inputs().text(unitPath(env)) ?? "", bundlePath("ocb-daemon.js"), ["OCB_SOCKET", socketPath(env)]),
  );
  if (!manager) return undefined;
  const giveUpAt = Date.now() + SERVICE_WAIT_MS;
  return runManager(manager.start, env, SERVICE_WAIT_MS).then(
    () => awaitDaemon(env, giveUpAt),
    () => undefined,
  );
}
