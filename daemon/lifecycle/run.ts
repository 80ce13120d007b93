// The daemon's start, from contending for the lock to listening.

import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "../../protocol/build.ts";
import { recordedNodePath, socketPath, socketProblem } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { messageOf } from "../../protocol/text.ts";
import { openPluginCache } from "../components/plugin-cache.ts";
import { UserError } from "../errors.ts";
import { log, openLog } from "../log.ts";
import { describeDaemon } from "../server/health.ts";
import { createServer } from "../server/server.ts";
import { HUNG_MS, probe, signalDaemon } from "./control.ts";
import { type Lock, lockHolder, tryLock } from "./lock.ts";
import { keepMemorySmall } from "./memory.ts";
import { ProcessSupervisor, type Starter } from "./supervisor.ts";

export interface RunOptions {
  /** A client's daemon exits when idle. A service's takes over from any other that is not newer. */
  startedBy: Starter;
  httpPort?: number;
}

const LOCK_DEADLINE_MS = 12_000;

/** Resolves to the lock, or to the health of the daemon that keeps it. */
async function takeLock(socket: string, startedBy: Starter): Promise<Lock | Health> {
  const giveUpAt = Date.now() + LOCK_DEADLINE_MS;
  let suspect = { pid: lockHolder(socket), since: Date.now() };
  do {
    const lock = tryLock(socket);
    if (lock) return lock;
    const health = await probe(process.env);
    if (health && (startedBy !== "service" || health.build > build.time)) return health;
    const pid = lockHolder(socket);
    if (health) signalDaemon(health.pid, "SIGTERM");
    else if (pid !== suspect.pid) suspect = { pid, since: Date.now() };
    else if (pid && Date.now() - suspect.since >= HUNG_MS) signalDaemon(pid, "SIGKILL");
    await sleep(20 + Math.random() * 60);
  } while (Date.now() < giveUpAt);
  throw new UserError(`Another process holds ${socket}.lock and does not answer. End it, then start the daemon again.`);
}

function prepareSocketDirectory(socket: string): void {
  if (!socketProblem(socket)) mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  const problem = socketProblem(socket);
  if (problem) throw new UserError(problem);
}

function recordNode(): void {
  try {
    const file = recordedNodePath(process.env);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, process.execPath);
  } catch (error) {
    log.warn({ cause: messageOf(error) }, "Node's path was not recorded.");
  }
}

async function openPort(port: number, supervisor: ProcessSupervisor, startedBy: Starter): Promise<number | undefined> {
  try {
    const opened = await (await import("../server/http-port.ts")).listenOnPort(port);
    supervisor.releases.push(opened.close);
    return opened.port;
  } catch (error) {
    // Nobody is there to choose another port, and guards matter more than a status page.
    if (startedBy !== "service") throw error;
    log.warn(messageOf(error));
    return undefined;
  }
}

/** Resolves once this process is listening, or to the health of another daemon that is. */
export async function runDaemon({ startedBy, httpPort: wantedPort }: RunOptions): Promise<Health | undefined> {
  const socket = socketPath(process.env);
  keepMemorySmall();
  process.chdir("/");
  await openLog(process.env);
  prepareSocketDirectory(socket);
  const lock = await takeLock(socket, startedBy);
  if (!("release" in lock)) return lock;

  openPluginCache(process.env);
  const supervisor = new ProcessSupervisor(socket, lock, startedBy);
  const httpPort = wantedPort === undefined ? undefined : await openPort(wantedPort, supervisor, startedBy);
  describeDaemon({ startedBy, httpPort });
  const app = createServer(supervisor);
  await app.ready();
  rmSync(socket, { force: true });
  // Fastify's own `listen` yields in between, and a request could then find the supervisor unready.
  await new Promise<void>((resolve, reject) => app.server.once("error", reject).listen(socket, resolve));
  chmodSync(socket, 0o600);
  supervisor.begin();

  // Whoever started the daemon stops reading once it is up.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
  log.info({ version: build.version, node: process.version, socket, startedBy, httpPort }, "Listening.");
  recordNode();
  return undefined;
}
