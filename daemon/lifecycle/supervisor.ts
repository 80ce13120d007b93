// Decides when a listening daemon ends, and lets its work drain first.

import { renameSync, rmSync, watch } from "node:fs";
import { dirname } from "node:path";
import { drainingSocketPath } from "../../protocol/paths.ts";
import { statOf } from "../../protocol/stamps.ts";
import { log, traceOf } from "../log.ts";
import type { Supervisor } from "../server/server.ts";
import { releaseWatchers } from "../server/watchers.ts";
import { DRAIN_MS } from "./control.ts";
import type { Lock } from "./lock.ts";

export type Starter = "user" | "client" | "service";

const DEFAULT_IDLE_SECONDS = 30 * 60;
const MAX_TIMER_MS = 2 ** 31 - 1;
const SOCKET_POLL_MS = 1000;
/** Lets the last replies leave. */
const EXIT_PAUSE_MS = 20;
/** EX_TEMPFAIL. A service manager restarts what fails. */
const EXIT_RESTART_ME = 75;

function idleMs(): number {
  const seconds = Number(process.env.OCB_IDLE_SECONDS);
  return Math.min((seconds > 0 ? seconds : DEFAULT_IDLE_SECONDS) * 1000, MAX_TIMER_MS);
}

export class ProcessSupervisor implements Supervisor {
  /** Run on stepping down, before a successor can start. */
  readonly releases: (() => void)[] = [releaseWatchers];
  private hasSteppedDown = false;
  private working = 0;
  private inode?: number;
  private idle?: NodeJS.Timeout;

  constructor(
    private readonly socket: string,
    private readonly lock: Lock,
    private readonly startedBy: Starter,
  ) {}

  /** Call once the socket exists. */
  begin(): void {
    this.inode = statOf(this.socket)?.ino;
    if (this.startedBy === "client")
      this.idle = setTimeout(() => this.working === 0 && this.stepDown("it had no clients"), idleMs());
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
      process.on(signal, () => {
        this.stepDown(signal);
        process.exitCode = 0;
      });
    }
    process.on("unhandledRejection", (error) => log.error(traceOf(error), "A background task failed."));
    process.on("uncaughtExceptionMonitor", (error) => log.error(traceOf(error), "The daemon crashed."));
    this.watchSocket();
  }

  isSteppingDown(): boolean {
    return this.hasSteppedDown;
  }

  /** The successor starts at once, while the work that is running here drains. */
  stepDown(reason: string): void {
    if (this.hasSteppedDown) return;
    this.hasSteppedDown = true;
    log.info({ reason }, "Stopping.");
    if (this.startedBy === "service") process.exitCode = EXIT_RESTART_ME;
    setTimeout(() => process.exit(), DRAIN_MS);
    this.vacateSocket();
    for (const release of this.releases) release();
    this.lock.release();
    this.onWorkDone();
  }

  track(work: Promise<unknown>): void {
    this.working++;
    void work.finally(() => {
      this.working--;
      this.onWorkDone();
    });
  }

  private onWorkDone(): void {
    if (this.working > 0) return;
    if (this.hasSteppedDown) setTimeout(() => process.exit(), EXIT_PAUSE_MS);
    else this.idle?.refresh();
  }

  private ownsSocket(): boolean {
    return statOf(this.socket)?.ino === this.inode;
  }

  /** Closing the server instead would unlink the path even where a successor has taken it. */
  private vacateSocket(): void {
    const aside = drainingSocketPath(this.socket, process.pid);
    try {
      if (this.ownsSocket()) renameSync(this.socket, aside);
      process.on("exit", () => rmSync(aside, { force: true }));
    } catch {
      // The successor replaces the socket, and only answers to this daemon's questions are lost.
    }
  }

  private watchSocket(): void {
    const check = (): unknown => this.ownsSocket() || this.stepDown("its socket was removed");
    const poll = (): unknown => setInterval(check, SOCKET_POLL_MS);
    try {
      watch(dirname(this.socket), check).on("error", poll);
    } catch {
      // The system has no watches left.
      poll();
    }
  }
}
