// One daemon per socket. The lock is an open SQLite transaction, so it dies with its process however that ends.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { openDatabase, sqliteCode } from "../state/sqlite.ts";

export interface Lock {
  release(): void;
}

export function tryLock(socket: string): Lock | undefined {
  const database = openDatabase(`${socket}.lock`, { timeout: 0 });
  try {
    database.pragma("journal_mode = MEMORY");
    database.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (sqliteCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
  writeFileSync(`${socket}.pid`, String(process.pid), { mode: 0o600 });
  return {
    release: (): void => {
      rmSync(`${socket}.pid`, { force: true });
      database.close();
    },
  };
}

/** False for a pid that is gone, or that the system has since given to another program. */
export function isDaemonProcess(pid: number): boolean {
  try {
    const command =
      process.platform === "linux"
        ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
        : execFileSync("/bin/ps", ["-o", "command=", "-p", String(pid)], { encoding: "utf8" });
    return /ocb-daemon(\.js)?[\0 ]start/.test(command);
  } catch {
    return false;
  }
}

export function lockHolder(socket: string): number | undefined {
  try {
    const pid = Number(readFileSync(`${socket}.pid`, "utf8"));
    return pid > 0 && pid !== process.pid && isDaemonProcess(pid) ? pid : undefined;
  } catch {
    return undefined;
  }
}
