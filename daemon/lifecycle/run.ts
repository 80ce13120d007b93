// The daemon's process, from taking the lock to its exit.
import { chmodSync, mkdirSync, rmSync, statSync, watch, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "../../protocol/build.ts";
import { recordedNodePath, socketPath, socketProblem } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { messageOf, UserError } from "../errors.ts";
import { log, openLog } from "../log.ts";
import { createServer, type Supervisor } from "../server/server.ts";
import { releaseWatchers } from "../server/watchers.ts";
import { DRAIN_MS, probe, signalDaemon } from "./control.ts";
import { type Lock, lockHolder, tryLock } from "./lock.ts";

export interface RunOptions {
  /** A client started the daemon, so it exits once it has had none for a while. */
  auto?: boolean;
}

const IDLE_EXIT_MS = 30 * 60_000;
/** A holder of the lock that has not answered for this long is hung. */
const HUNG_MS = 2000;
const LOCK_DEADLINE_MS = 12_000;

/** Resolves to the lock, or to the health of the daemon that holds it. */
async function takeLock(socket: string): Promise<Lock | Health> {
  const giveUpAt = Date.now() + LOCK_DEADLINE_MS;
  let suspect = { pid: lockHolder(socket), since: Date.now() };
  while (Date.now() < giveUpAt) {
    const lock = tryLock(socket);
    if (lock) return lock;
    const health = await probe(process.env);
    if (health) return health;
    const pid = lockHolder(socket);
    if (pid !== suspect.pid) suspect = { pid, since: Date.now() };
    else if (pid && Date.now() - suspect.since >= HUNG_MS) signalDaemon(pid, "SIGKILL");
    await sleep(10 + Math.random() * 30);
  }
  throw new UserError(`Another process holds ${socket}.lock and does not answer. End it, then start the daemon again.`);
}

function supervise(socket: string, lock: Lock, options: RunOptions): Supervisor & { isListening(): void } {
  let isSteppingDown = false;
  let working = 0;
  let inode: number | undefined;
  const ownsSocket = (): boolean => statSync(socket, { throwIfNoEntry: false })?.ino === inode;
  // The pause lets the log reach the disk.
  const exit = (): void => void setTimeout(() => process.exit(0), 20);
  const idle = setTimeout(() => options.auto && working === 0 && stepDown("it had no clients"), IDLE_EXIT_MS);

  /** The successor starts at once, while the work that is running here drains. */
  function stepDown(reason: string): void {
    if (isSteppingDown) return;
    isSteppingDown = true;
    log.info({ reason }, "Stopping.");
    // Closing the server would unlink the path even where a successor has taken it.
    if (ownsSocket()) rmSync(socket);
    lock.release();
    releaseWatchers();
    setTimeout(exit, DRAIN_MS);
    if (working === 0) exit();
  }

  function track(work: Promise<unknown>): void {
    working++;
    void work.finally(() => {
      if (--working > 0) return;
      if (isSteppingDown) exit();
      idle.refresh();
    });
  }

  function isListening(): void {
    inode = statSync(socket).ino;
    try {
      watch(dirname(socket), () => ownsSocket() || stepDown("its socket was removed")).on("error", () => {});
    } catch {
      // With no watches left, the next starter finds this daemon unreachable and replaces it.
    }
  }

  return { isSteppingDown: () => isSteppingDown, stepDown, track, isListening };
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

/** Resolves once this process is listening, or to the health of a daemon that already is. */
export async function runDaemon(options: RunOptions): Promise<Health | undefined> {
  const socket = socketPath(process.env);
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  const problem = socketProblem(socket);
  if (problem) throw new UserError(problem);
  const lock = await takeLock(socket);
  if (!("release" in lock)) return lock;

  const supervisor = supervise(socket, lock, options);
  rmSync(socket, { force: true });
  await createServer(supervisor).listen({ path: socket });
  chmodSync(socket, 0o600);
  supervisor.isListening();

  process.chdir("/");
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => supervisor.stepDown(signal));
  // Whoever started the daemon stops reading once it is up.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  process.on("unhandledRejection", (error) => log.error({ cause: messageOf(error) }, "A background task failed."));
  await openLog(process.env);
  log.info({ version: build.version, node: process.version, socket }, "Listening.");
  recordNode();
  return undefined;
}
