// Where a client's database and its side file lie.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import { digest, type Environment, ocbDirectory, xdgHome } from "../../protocol/paths.ts";
import { UserError } from "../errors.ts";
import { resolveUserPath } from "../files/paths.ts";
import { Reader } from "./reader.ts";

/** A build from another release channel names its file after the channel. The latest written comes first. */
function channelFiles(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => /^opencode-.+\.db$/.test(name)) : [];
  const modified = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return names.map((name) => join(directory, name)).sort((a, b) => modified(b) - modified(a));
}

function holdsMessage(file: string, message: string): boolean {
  const reader = new Reader(file);
  try {
    return reader.locateMessage(message) !== undefined;
  } catch {
    // The running host does not write to a file that cannot be read.
    return false;
  } finally {
    reader.close();
  }
}

/** A host does not tell its channel, so where there are several files, the message that it is writing decides. */
export function locateDatabase({ env, directory }: ClientContext, currentMessage?: string): string {
  if (env.OPENCODE_DB_PATH) return resolveUserPath(env.OPENCODE_DB_PATH, directory, env);
  if (env.OPENCODE_DB === ":memory:") {
    throw new UserError("OpenCode keeps its sessions in memory (OPENCODE_DB=:memory:), where recall cannot read them.");
  }
  const data = join(xdgHome(env, "DATA"), "opencode");
  if (env.OPENCODE_DB) return resolve(data, env.OPENCODE_DB);
  const usual = join(data, "opencode.db");
  if (/^(1|true)$/.test(env.OPENCODE_DISABLE_CHANNEL_DB ?? "")) return usual;
  const files = [usual, ...channelFiles(data)].filter((file) => existsSync(file));
  const inUse = currentMessage && files.length > 1 && files.find((file) => holdsMessage(file, currentMessage));
  return inUse || (files[0] ?? usual);
}

export function sideFilePath(env: Environment, database: string): string {
  return join(ocbDirectory(env, "CACHE"), "recall", `${digest(database)}.db`);
}
