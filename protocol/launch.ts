// Starts a daemon. The started process settles races and replaces a hung one; this only finds a Node and waits.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Environment, homeDirectory, recordedNodePath } from "./paths.ts";

/** What `ocb-daemon start --auto` prints once a daemon answers, whether itself or another. */
export const READY_LINE = "ocb-daemon ready";

const LAUNCH_DEADLINE_MS = 15_000;

/** The daemon outlives the client that starts it, so it inherits only what locates files. */
const INHERITED = /^(HOME|PATH|LANG|TMPDIR|XDG_\w+|OCB_\w+|CLAUDE_CONFIG_DIR|DBUS_SESSION_BUS_ADDRESS)$/;

const VERSION_MANAGERS = [
  [".nvm/versions/node", "bin"],
  [".local/share/fnm/node-versions", "installation/bin"],
  ["Library/Application Support/fnm/node-versions", "installation/bin"],
  [".local/share/mise/installs/node", "bin"],
  [".asdf/installs/nodejs", "bin"],
  [".volta/tools/image/node", "bin"],
] as const;

function* nodeCandidates(env: Environment): Generator<string> {
  if (env.OCB_NODE) {
    yield env.OCB_NODE;
    return;
  }
  // Inside OpenCode, execPath is OpenCode itself.
  if (!process.versions.bun) yield process.execPath;
  const recorded = recordedNodePath(env);
  if (existsSync(recorded)) yield readFileSync(recorded, "utf8").trim();
  const directories = [...(env.PATH ?? "").split(delimiter), "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];
  for (const directory of directories.filter(isAbsolute)) yield join(directory, "node");
  for (const [versions, bin] of VERSION_MANAGERS) {
    const parent = join(homeDirectory(env), versions);
    if (!existsSync(parent)) continue;
    for (const version of readdirSync(parent).sort().reverse()) yield join(parent, version, bin, "node");
  }
}

/** Resolves to why the daemon did not start, or to nothing once it answers. */
function launchWith(node: string, entry: string, env: Environment, flags: string[]): Promise<string | undefined> {
  const child = spawn(node, [entry, "start", ...flags], {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
    env: Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
  });
  let output = "";
  return new Promise((resolve) => {
    const settle = (problem?: string): void => {
      clearTimeout(deadline);
      child.stdout.destroy();
      child.stderr.destroy();
      child.unref();
      resolve(problem);
    };
    const deadline = setTimeout(settle, LAUNCH_DEADLINE_MS, `it did not answer within ${LAUNCH_DEADLINE_MS / 1000} s.`);
    const collect = (chunk: Buffer): void => {
      output += chunk;
      if (output.includes(READY_LINE)) settle();
    };
    child.stdout.on("data", collect);
    child.stderr.on("data", collect);
    child.on("error", (error) => settle(error.message));
    child.on("close", (code) => settle(output.trim().slice(0, 600) || `${node} exited with ${code}.`));
  });
}

/** All bundles lie in one folder. */
export function bundlePath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** Tries each Node in turn, since the SQLite driver loads only in the major version that installed it. */
export async function launchDaemon(env: Environment, entry: string, flags: string[] = ["--auto"]): Promise<void> {
  const giveUpAt = Date.now() + LAUNCH_DEADLINE_MS;
  const tried = new Set<string>();
  let firstProblem: string | undefined;
  for (const node of nodeCandidates(env)) {
    if (tried.has(node) || !existsSync(node) || Date.now() > giveUpAt) continue;
    tried.add(node);
    const problem = await launchWith(node, entry, env, flags);
    if (problem === undefined) return;
    firstProblem ??= problem;
  }
  const noNode = "no Node.js was found. Install Node 20.19 or later, or set OCB_NODE to its path.";
  throw new Error(`The ocb daemon did not start: ${firstProblem ?? noNode}`);
}
