// A sandbox with one guarding plugin, and ways to reach its daemon without a host.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { type RequestOptions, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { CallOptions, Client } from "../../protocol/client.ts";
import type { ClientContext } from "../../protocol/context.ts";
import type { SessionEvent } from "../../protocol/session.ts";
import { type Files, PACKAGE_ROOT, type Sandbox, writeFiles } from "../harness/sandbox.ts";
import { until } from "../harness/until.ts";

export const DAEMON = join(PACKAGE_ROOT, "dist/ocb-daemon.js");

/** Logs each run. It refuses a command with "forbidden" in it, and waits on one with "hold" until it is released. */
const GUARD_SCRIPT = `#!/bin/sh
payload=$(cat)
printf '%s\\n' "$payload" >> "$CLAUDE_PLUGIN_ROOT/../runs"
case "$payload" in *'"command":"'*hold*)
  while [ -e "$CLAUDE_PLUGIN_ROOT/../held" ]; do sleep 0.05; done
esac
case "$payload" in *forbidden*) echo GUARD-SAYS-NO >&2; exit 2; esac
`;

export const bashHook = (command: string, matcher = "Bash") => ({
  hooks: { PreToolUse: [{ matcher, hooks: [{ type: "command", command }] }] },
});

export const skill = (name: string, extra = "") => `---\nname: ${name}\ndescription: About ${name}\n${extra}---\nBODY`;

export const GUARD: Files = {
  "guard.sh": GUARD_SCRIPT,
  "hooks/hooks.json": bashHook('"$CLAUDE_PLUGIN_ROOT/guard.sh"'),
  "commands/greet.md": "---\ndescription: Greets\n---\nGREET-BODY $ARGUMENTS",
};

/** Each loads in place from `plugins/<name>`, as `<name>@test`. */
export function addPlugins(sandbox: Sandbox, plugins: Record<string, Files>, config: object = {}) {
  const root = (name: string) => join(sandbox.root, "plugins", name);
  for (const [name, files] of Object.entries(plugins))
    writeFiles(root(name), { ".claude-plugin/plugin.json": { name }, ...files });
  const extraPluginDirs = Object.fromEntries(Object.keys(plugins).map((name) => [`${name}@test`, root(name)]));
  writeFiles(sandbox.env.HOME!, { ".config/opencode/ocb.jsonc": { extraPluginDirs, ...config } });
  sandbox.write({ "plugins/runs": "" });
}

/** How often the guard has run for this command. */
export const runsOf = (sandbox: Sandbox, command: string) =>
  sandbox.read("plugins/runs").split(`"command":${JSON.stringify(command)}`).length - 1;

export const holdGuard = (sandbox: Sandbox) => sandbox.write({ "plugins/held": "" });
export const releaseGuard = (sandbox: Sandbox) => sandbox.remove("plugins/held");

export const hostContext = (sandbox: Sandbox, directory?: string): ClientContext => ({
  ...sandbox.context(directory),
  host: "v1",
  options: {},
});

export function sendEvent(
  client: Client,
  context: ClientContext,
  event: SessionEvent,
  options?: CallOptions,
  id = "s",
) {
  const lists = { invoked: [], spent: [], allowedTools: [], disallowedTools: [] };
  const session = { id, rootId: id, revision: 1, shellEnv: {}, continuations: 0, isContinued: false, ...lists };
  return client.call("event", { context, session, event }, options);
}

export const shellCall = (command: string): SessionEvent => ({
  type: "beforeTool",
  call: { id: randomUUID(), tool: "bash", input: { command } },
});

/** What the daemon says about a shell call. */
export const askAbout = (sandbox: Sandbox, command: string, options?: CallOptions, client = sandbox.client()) =>
  sendEvent(client, hostContext(sandbox), shellCall(command), options);

export function addDraft(sandbox: Sandbox, words: string, client = sandbox.client()) {
  const change = { type: "add" as const, id: randomUUID(), draft: [{ type: "text" as const, text: words }] };
  return client.call("changeAutomation", { context: sandbox.context(), session: "drafts", change });
}

export async function drafts(sandbox: Sandbox, client = sandbox.client()) {
  const { queue } = await client.call("automation", { context: sandbox.context(), session: "drafts" });
  return queue.map(({ draft }) => (draft[0] as { text: string }).text);
}

/** Undefined when no daemon answers. */
export const healthOf = (sandbox: Sandbox, client = sandbox.client()) =>
  client.call("health", {}, { neverStart: true }).catch(() => undefined);

/** Starts a daemon if there is none. */
export const daemonPid = async (sandbox: Sandbox) => (await sandbox.client().call("health", {})).pid;

export const logOf = (sandbox: Sandbox) => sandbox.read(join(sandbox.env.HOME!, ".local/state/ocb/daemon.log"));

/** Every process but those that have ended and wait to be reaped. */
export function processes() {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,command="], { encoding: "utf8" }).split("\n");
  return lines.flatMap((line) => {
    const [, pid, parent, command = ""] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)/.exec(line) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), command } : [];
  });
}

/** Runs a daemon in the foreground, and resolves once it listens. `through` is a command that ends by running it. */
export async function startDaemon(sandbox: Sandbox, { flags = [] as string[], through = [process.execPath] } = {}) {
  const [program, ...args] = [...through, DAEMON, "start", ...flags];
  const child = sandbox.run(program!, args, { all: true });
  let output = "";
  child.all!.on("data", (chunk: Buffer) => {
    output += chunk;
  });
  await until(() => output.includes("Listening") || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`The daemon ended: ${output}`);
  return { pid: child.pid!, ended: child.then((result) => result) };
}

/** Copies the built package, as if it had been built this much later. Over an earlier copy, that is an upgrade. */
export function copyPackage(target: string, laterMs = 0) {
  for (const part of ["dist", "package.json"])
    cpSync(join(PACKAGE_ROOT, part), join(target, part), { recursive: true });
  if (mkdirSync(join(target, "node_modules"), { recursive: true })) linkDriver(target);
  const later = (time: string) => String(Number(time) + laterMs);
  for (const name of readdirSync(join(PACKAGE_ROOT, "dist")).filter((file) => file.endsWith(".js"))) {
    const text = readFileSync(join(PACKAGE_ROOT, "dist", name), "utf8");
    const file = join(target, "dist", name.replace(/\d+/, later));
    writeFileSync(file, text.replace(/(?<=version: ?"[^"]+", ?time: ?)[\de]+/g, later));
    // The code cache holds the earlier time.
    if (name.startsWith("programs")) writeFileSync(`${file}.cache`, "");
  }
  return { root: target, ocb: join(target, "dist/ocb.js"), daemon: join(target, "dist/ocb-daemon.js") };
}

/** The one dependency that the bundles leave out, as this checkout has built it. */
export function linkDriver(packageDirectory: string) {
  mkdirSync(join(packageDirectory, "node_modules"), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules/better-sqlite3"), join(packageDirectory, "node_modules/better-sqlite3"));
}

/** One HTTP request with nothing added or checked. */
export function rawRequest(options: RequestOptions, body?: string) {
  return new Promise<{ status?: number; headers: Record<string, unknown>; body: string }>((resolve, reject) => {
    const sent = request({ agent: false, ...options }, (response) => {
      text(response).then(
        (all) => resolve({ status: response.statusCode, headers: response.headers, body: all }),
        reject,
      );
    });
    sent.on("error", reject).end(body);
  });
}

export function succeeds(program: string, ...args: string[]) {
  try {
    execFileSync(program, args, { stdio: "ignore" });
    return true;
  } catch {
    return false;
  }
}
