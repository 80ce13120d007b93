import { setTimeout as sleep } from "node:timers/promises";

interface Patience {
  timeoutMs?: number;
  pauseMs?: number;
  describe?: () => string;
}

/** Waits for a condition, and returns the value that met it. It needs no test runner, so scripts can use it too. */
export async function until<Value>(
  check: () => Value | Promise<Value>,
  { timeoutMs = 60_000, pauseMs = 10, describe = () => String(check) }: Patience = {},
) {
  for (const giveUpAt = Date.now() + timeoutMs; Date.now() < giveUpAt; await sleep(pauseMs)) {
    const value = await check();
    if (value) return value as NonNullable<Value>;
  }
  throw new Error(`Gave up after ${timeoutMs} ms of waiting for ${describe()}`);
}
