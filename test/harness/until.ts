import { setTimeout as sleep } from "node:timers/promises";

/** Waits for a condition, and returns the value that met it. */
export async function until<Value>(check: () => Value | Promise<Value>, timeoutMs = 60_000) {
  const giveUpAt = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value as NonNullable<Value>;
    if (Date.now() > giveUpAt) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
    await sleep(10);
  }
}
