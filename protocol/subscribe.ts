import type { CallOptions, Client } from "./client.ts";
import type { RequestOf } from "./routes.ts";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;

export interface Subscriber extends Pick<CallOptions, "onPush" | "onQuestion"> {
  /** Called with true at each connection, when pushes may have been missed, and with false when it is lost. */
  onConnection?: (isConnected: boolean) => void;
}

/**
 * Keeps a `watch` call open until the signal aborts. It never starts a daemon: one that the user stopped stays
 * stopped until a client has real work for it.
 */
export function subscribe(
  client: Client,
  request: () => RequestOf<"watch">,
  subscriber: Subscriber,
  signal: AbortSignal,
): void {
  let pause = FIRST_RETRY_MS;
  async function connect(): Promise<void> {
    try {
      await new Promise<void>((onClose, reject) => {
        client.call("watch", request(), { ...subscriber, signal, neverStart: true, onClose }).then(() => {
          pause = FIRST_RETRY_MS;
          subscriber.onConnection?.(true);
        }, reject);
      });
    } catch {
      pause = Math.min(pause * 2, LAST_RETRY_MS);
    }
    if (signal.aborted) return;
    subscriber.onConnection?.(false);
    setTimeout(connect, pause).unref();
  }
  void connect();
}
