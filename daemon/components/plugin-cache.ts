// Loaded plugins on disk, so that a new daemon or a command need not parse them again. One file for each plugin.
// An entry counts only for the build that wrote it, and only while every file that it was made from is unchanged.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import writeFileAtomic from "write-file-atomic";
import { build } from "../../protocol/build.ts";
import { digest, type Environment, ocbDirectory } from "../../protocol/paths.ts";
import { Inputs } from "../files/inputs.ts";
import { allHooks, type Plugin } from "./model.ts";

/** Writing starts after the request that caused the load is answered, and pauses for others. */
const WRITE_DELAY_MS = 250;
const SLICE_MS = 10;
/** Nothing says that a plugin was removed. One that is still in use is simply parsed again. */
const MAX_AGE_MS = 30 * 24 * 3600_000;

let directory: string | undefined;
let writing: NodeJS.Timeout | undefined;
let isPruned = false;
const unwritten = new Map<string, Plugin>();

/** Until this is called, nothing is read or written. */
export function openPluginCache(env: Environment): void {
  directory = join(ocbDirectory(env, "CACHE"), "plugins");
  process.on("exit", () => writeUntil(Number.POSITIVE_INFINITY));
}

export function cachedPlugin(key: string): Plugin | undefined {
  if (!directory) return undefined;
  try {
    const saved = deserialize(readFileSync(join(directory, digest(key, 32)))) as { time: number; plugin: Plugin };
    if (saved.time !== build.time) return undefined;
    const { plugin } = saved;
    for (const inputs of [plugin.inputs, plugin.hookInputs]) Object.setPrototypeOf(inputs, Inputs.prototype);
    return plugin.inputs.isFresh() ? plugin : undefined;
  } catch {
    // Missing, damaged or another Node's: the plugin is parsed instead.
    return undefined;
  }
}

/** Definitions of hooks, servers and options may hold secrets. An error may be a passing one, such as too many open files. */
function mayBeCached(plugin: Plugin): boolean {
  const definitions = [allHooks(plugin), plugin.servers, plugin.languageServers, Object.keys(plugin.options)];
  return (
    definitions.every(({ length }) => length === 0) && plugin.inputs.diagnostics.every(({ level }) => level !== "error")
  );
}

export function cachePlugin(key: string, plugin: Plugin): void {
  if (!directory || !mayBeCached(plugin)) return;
  unwritten.set(join(directory, digest(key, 32)), plugin);
  writeAfter(WRITE_DELAY_MS);
}

function writeAfter(delayMs: number): void {
  clearTimeout(writing);
  writing = setTimeout(() => writeUntil(performance.now() + SLICE_MS), delayMs).unref();
}

function prune(parent: string): void {
  isPruned = true;
  for (const file of readdirSync(parent).map((name) => join(parent, name))) {
    if (Date.now() - statSync(file).mtimeMs > MAX_AGE_MS) rmSync(file);
  }
}

function writeUntil(pauseAt: number): void {
  if (!directory || unwritten.size === 0) return;
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    for (const [file, plugin] of unwritten) {
      if (performance.now() > pauseAt) break;
      writeFileAtomic.sync(file, serialize({ time: build.time, plugin }), { mode: 0o600, fsync: false });
      unwritten.delete(file);
    }
    if (unwritten.size > 0) writeAfter(0);
    else if (!isPruned) prune(directory);
  } catch {
    // A full or read-only disk costs only time.
    unwritten.clear();
  }
}
