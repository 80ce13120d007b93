// The clients that hold a `watch` call open, by project.
import type { ClientContext } from "../../protocol/context.ts";
import type { Push } from "../../protocol/frames.ts";
import type { Exchange } from "./exchange.ts";

export interface Watcher {
  role: "shim" | "tui";
  context: ClientContext;
  exchange: Exchange;
}

const watchers = new Map<Watcher, () => void>();

/** Resolves when the client hangs up or the daemon stops. */
export function addWatcher(watcher: Watcher): Promise<void> {
  return new Promise((resolve) => {
    const release = (): void => {
      watchers.delete(watcher);
      resolve();
    };
    watchers.set(watcher, release);
    if (watcher.exchange.signal.aborted) release();
    watcher.exchange.signal.addEventListener("abort", release);
  });
}

export function allWatchers(): Watcher[] {
  return [...watchers.keys()];
}

export function watchersOf(directory: string, role: Watcher["role"]): Watcher[] {
  return allWatchers().filter((watcher) => watcher.role === role && watcher.context.directory === directory);
}

/** Returns whether anyone was there to receive it. */
export function broadcast(directory: string, role: Watcher["role"], push: Push): boolean {
  const receivers = watchersOf(directory, role);
  for (const { exchange } of receivers) exchange.push(push);
  return receivers.length > 0;
}

export function releaseWatchers(): void {
  for (const release of watchers.values()) release();
}
