// The files that hooks are pointed to: transcripts, env files and long output. They hold conversation text.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, ocbDirectory } from "../../protocol/paths.ts";

export const PRIVATE = { mode: 0o600 };

const MAX_AGE_MS = 7 * 24 * 3600_000;
const MAX_TOTAL_BYTES = 256 * 2 ** 20;
const PRUNE_EVERY_MS = 10 * 60_000;

const prunedAt = new Map<string, number>();

export function privateRoot(env: Environment): string {
  return join(ocbDirectory(env, "CACHE"), "sessions");
}

export function privatePath(env: Environment, session: string, name: string): string {
  return join(privateRoot(env), session.replace(/[^\w-]/g, "_"), name);
}

/** Keeps the most recently used sessions that fit. */
export function prunePrivateFiles(env: Environment, keep: string): void {
  const sessions = readdirSync(privateRoot(env)).map((name) => {
    const directory = join(privateRoot(env), name);
    const stats = readdirSync(directory).map((file) => statSync(join(directory, file)));
    return {
      directory,
      time: Math.max(0, ...stats.map(({ mtimeMs }) => mtimeMs)),
      size: stats.reduce((sum, { size }) => sum + size, 0),
    };
  });
  let total = 0;
  for (const { directory, time, size } of sessions.sort((a, b) => b.time - a.time)) {
    total += size;
    const isStale = total > MAX_TOTAL_BYTES || Date.now() - time > MAX_AGE_MS;
    if (isStale && directory !== keep) rmSync(directory, { recursive: true, force: true });
  }
}

/** Makes room for a file from `privatePath`. */
export function preparePrivateFile(env: Environment, file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (Date.now() - (prunedAt.get(privateRoot(env)) ?? 0) < PRUNE_EVERY_MS) return;
  prunedAt.set(privateRoot(env), Date.now());
  prunePrivateFiles(env, dirname(file));
}
