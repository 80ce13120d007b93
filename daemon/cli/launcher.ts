// Runs the commands' one bundle from V8's code cache, which nearly halves the daemon's start. Node's own needs Node 22.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { build } from "../../protocol/build.ts";
import type * as Programs from "./programs.ts";

/** V8 ignores a cache that another version wrote. It checks only the source's length, so the name holds the build. */
export function loadPrograms(): { programs: typeof Programs; script: Script } {
  const url = new URL(`programs-${build.time}.js`, import.meta.url);
  const filename = fileURLToPath(url);
  const script = new Script(readFileSync(url, "utf8"), { filename, cachedData: readFileSync(`${filename}.cache`) });
  return { programs: script.runInThisContext()(createRequire(url), url.href), script };
}
