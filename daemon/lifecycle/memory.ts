// The daemon mostly waits, and each hook's start costs more the more memory it holds. V8 would keep what a load took.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const QUIET_MS = 1500;

let trimming: NodeJS.Timeout | undefined;

/** Only for this one collection: left on, the flag makes every load a third slower. */
function trim(): void {
  setFlagsFromString("--expose-gc --optimize-for-size");
  const collect = runInNewContext("gc") as () => void;
  collect();
  collect();
  setFlagsFromString("--no-optimize-for-size");
}

/** Call after work that leaves much behind. */
export function trimMemorySoon(): void {
  clearTimeout(trimming);
  trimming = setTimeout(trim, QUIET_MS).unref();
}

/** V8's young generation would grow by 25 MB during the first load, and stay so. */
export function keepMemorySmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
}
