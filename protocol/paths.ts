// Where ocb's files lie. Every function takes an environment, because one daemon serves clients with different ones.
import { createHash } from "node:crypto";
import { lstatSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { PROTOCOL_MAJOR } from "./build.ts";

export type Environment = Record<string, string | undefined>;

/** macOS allows 104 bytes with the terminator, and Node truncates a longer path without a word. */
export const MAX_SOCKET_PATH_BYTES = 103;

const XDG_DEFAULTS = { CONFIG: ".config", CACHE: ".cache", DATA: ".local/share", STATE: ".local/state" };

export function homeDirectory(env: Environment): string {
  return env.HOME || homedir();
}

export function xdgHome(env: Environment, kind: keyof typeof XDG_DEFAULTS): string {
  const chosen = env[`XDG_${kind}_HOME`];
  return chosen && isAbsolute(chosen) ? chosen : join(homeDirectory(env), XDG_DEFAULTS[kind]);
}

export function ocbDirectory(env: Environment, kind: "CACHE" | "DATA" | "STATE"): string {
  return join(xdgHome(env, kind), "ocb");
}

export function digest(text: string | Buffer, length = 16): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/** Depends on the home directory alone: a desktop, an ssh login and a service agree on little else. */
export function socketPath(env: Environment): string {
  if (env.OCB_SOCKET) return env.OCB_SOCKET;
  const name = `v${PROTOCOL_MAJOR}.sock`;
  const home = join(homeDirectory(env), ".");
  const inHome = join(home, ".local/state/ocb/run", name);
  if (Buffer.byteLength(inHome) <= MAX_SOCKET_PATH_BYTES) return inHome;
  return join(`/tmp/ocb-${process.getuid?.()}-${digest(home, 12)}`, name);
}

/** Where a daemon that has stepped down still takes answers to its questions. No longer than the socket's own path. */
export function drainingSocketPath(socket: string, pid: number): string {
  return join(dirname(socket), `.${pid.toString(36)}`);
}

/** Says why the socket cannot be trusted. Whoever can write to its directory can pose as the daemon. */
export function socketProblem(socket: string, ifDirectoryIsMissing?: string): string | undefined {
  if (!isAbsolute(socket)) return `The socket path ${socket} is relative. Set OCB_SOCKET to an absolute one.`;
  if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES) {
    return `The socket path ${socket} is longer than ${MAX_SOCKET_PATH_BYTES} bytes. Set OCB_SOCKET to a shorter one.`;
  }
  const directory = dirname(socket);
  let entry: Stats;
  let stats: Stats;
  try {
    entry = lstatSync(directory);
    stats = entry.isSymbolicLink() ? statSync(directory) : entry;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return ifDirectoryIsMissing;
    return `The socket directory ${directory} cannot be used (${code}). Set OCB_SOCKET to a path in a directory of yours.`;
  }
  // The owner of a link can point it elsewhere at any moment.
  if (entry.uid !== process.getuid?.() || stats.uid !== entry.uid) {
    return `The socket directory ${directory} belongs to another user. Remove it, or set OCB_SOCKET to a path in a directory of yours.`;
  }
  if (stats.mode & 0o022) {
    return `The socket directory ${directory} is writable by others. Run \`chmod 700\` on it, or set OCB_SOCKET to a path in a private directory.`;
  }
  return undefined;
}

/** Holds the path of the Node that last ran a daemon, for hosts that have none on PATH. */
export function recordedNodePath(env: Environment): string {
  return join(ocbDirectory(env, "STATE"), "node");
}

/** Holds which tools are guarded in a project, for a shim that cannot reach the daemon. */
export function guardsPath(env: Environment, directory: string): string {
  return join(ocbDirectory(env, "STATE"), "guards", `${digest(directory)}.json`);
}
