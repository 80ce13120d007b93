import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 10;

/** Yields the items, and pauses now and then, so that other projects' hooks and heartbeats get through. */
export async function* inSlices<Item>(items: Item[]): AsyncGenerator<Item> {
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    yield item;
    if (performance.now() < pauseAt) continue;
    await nextTurn();
    pauseAt = performance.now() + SLICE_MS;
  }
}
