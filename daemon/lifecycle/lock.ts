// One daemon per socket. The lock is an open SQLite transaction, so it dies with its process however that ends.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { isDamage, openDatabase, sqliteCode } from "../state/sqlite.ts";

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
    // Emptied rather than removed, so that all starters still contend for one file.
    if (isDamage(error)) truncateSync(`${socket}.lock`);
    else if (sqliteCode(error) !== "SQLITE_BUSY") throw error;
    return undefined;
  }
  try {
    writeFileSync(`${socket}.pid`, String(process.pid), { mode: 0o600 });
  } catch {
    // A full disk must not keep the guards from running. The pid is needed only if this daemon hangs.
  }
  return {
    release: (): void => {
      // If the directory was removed, the file may be a successor's by now.
      if (!lockHolder(socket)) rmSync(`${socket}.pid`, { force: true });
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
