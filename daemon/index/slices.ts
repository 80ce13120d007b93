import { setImmediate as nextTurn } from "node:timers/promises";

/** Short enough that a hook does not notice, and that a large reply keeps flowing. */
const SLICE_MS = 0.3;

/** Yields the items, and pauses whenever the work on them has held up other requests for a while. */
export async function* inSlices<Item>(items: Item[]): AsyncGenerator<Item> {
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    yield item;
    if (performance.now() < pauseAt) continue;
    await nextTurn();
    pauseAt = performance.now() + SLICE_MS;
  }
}
