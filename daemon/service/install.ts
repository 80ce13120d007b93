// Writes and removes the per-user service.

import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { bundlePath } from "../../protocol/launch.ts";
import { type Environment, homeDirectory, socketPath, socketProblem } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";
import { DRAIN_MS, probe, stopDaemon } from "../lifecycle/control.ts";
import type { Step } from "../setup/registration.ts";
import { awaitDaemon, MANAGERS, type ManagerName, runManager } from "./installed.ts";
import type { ServiceManager } from "./manager.ts";

export interface ServiceOptions {
  manager: ManagerName;
  httpPort?: number;
}

/** A manager may wait for the daemon to drain. */
const MANAGER_DEADLINE_MS = DRAIN_MS + 15_000;
const START_DEADLINE_MS = 20_000;

/** Only what locates files. Hooks get the environment of the client that asks for them. */
const CARRIED_OVER = /^(XDG_(CONFIG|CACHE|DATA|STATE)_HOME|CLAUDE_CONFIG_DIR)$/;

/** A package manager's link outlasts an upgrade, which removes the versioned folder behind it. */
function lastingNodePath(): string {
  const links = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/usr/bin/node"];
  return links.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath;
}

export function renderUnit({ manager, httpPort }: ServiceOptions, env: Environment): string {
  const socket = socketPath(env);
  const problem = socketProblem(socket);
  if (problem) throw new UserError(problem);
  const port = httpPort === undefined ? [] : ["--http-port", String(httpPort)];
  const command = [lastingNodePath(), bundlePath("ocb-daemon.js"), "start", "--service", manager, ...port];
  const carried = Object.entries(env).filter(([name, value]) => value && CARRIED_OVER.test(name));
  const variables = { HOME: homeDirectory(env), OCB_SOCKET: socket, ...Object.fromEntries(carried) };
  const unfit = [...command, ...Object.values(variables)].find((text) => /\p{Cc}/u.test(text));
  if (unfit) throw new UserError(`A service cannot use ${JSON.stringify(unfit)}, which holds a control character.`);
  return MANAGERS[manager].render({ command, env: variables });
}

async function removeUnit(manager: ServiceManager, env: Environment): Promise<void> {
  // It fails where the service was never loaded, or no manager runs. Either way nothing is left to restart it.
  await runManager(manager.unload, env, MANAGER_DEADLINE_MS).catch(() => {});
  if ((await probe(env))?.startedBy === "service") await stopDaemon(env);
  rmSync(manager.unitPath(env), { force: true });
}

export function planServiceRemoval(env: Environment): Step[] {
  return Object.values(MANAGERS)
    .filter(({ unitPath }) => existsSync(unitPath(env)))
    .map((manager) => ({
      description: `Remove the service ${manager.unitPath(env)}`,
      run: () => removeUnit(manager, env),
    }));
}

/** Leaves no unit behind when the manager refuses it. */
export async function installService(options: ServiceOptions, env: Environment): Promise<Health> {
  const manager = MANAGERS[options.manager];
  const file = manager.unitPath(env);
  const text = renderUnit(options, env);
  if (existsSync(file)) await removeUnit(manager, env);
  mkdirSync(dirname(file), { recursive: true });
  await writeFileAtomic(file, text, { mode: 0o644 });
  try {
    for (const command of manager.load(file)) await runManager(command, env, MANAGER_DEADLINE_MS);
  } catch (error) {
    await removeUnit(manager, env);
    const cause = messageOf(error).trim().replaceAll("\n", ": ");
    throw new UserError(`${options.manager} did not take the service (${cause}). ocb works without one.`);
  }
  const health = await awaitDaemon(env, Date.now() + START_DEADLINE_MS, ({ startedBy }) => startedBy === "service");
  if (!health) throw new UserError(`${file} is installed, but its daemon does not answer. See \`ocb-daemon logs\`.`);
  return health;
}
