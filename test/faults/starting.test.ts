import {
  chmodSync,
  chownSync,
  existsSync,
  lchownSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../protocol/client.ts";
import { socketPath } from "../../protocol/paths.ts";
import { isRunning, type Sandbox, until } from "../harness/index.ts";
import { guardedSandbox } from "./guarded-sandbox.ts";
import { askAbout, copyPackage, daemonPid, healthOf, logOf, processes } from "./rig.ts";

const expectGuarding = async (sandbox: Sandbox) =>
  expect((await askAbout(sandbox, "forbidden")).block).toContain("GUARD-SAYS-NO");

async function killDaemon(sandbox: Sandbox) {
  const pid = await daemonPid(sandbox);
  process.kill(pid, "SIGKILL");
  await until(() => !isRunning(pid));
}

describe("one daemon", () => {
  test("20 racing starts over a stale socket leave one", async () => {
    const sandbox = guardedSandbox();
    await killDaemon(sandbox);
    expect(statSync(socketPath(sandbox.env)).isSocket()).toBe(true);
    // A copy of its own tells this test's processes from all others.
    const { daemon } = copyPackage(join(sandbox.root, "copy"));
    const starts = Array.from({ length: 20 }, () => sandbox.run(process.execPath, [daemon, "start", "--auto"]));
    const started = () => processes().filter(({ command }) => command.includes(daemon));
    await until(() => starts.filter(({ exitCode }) => exitCode !== null).length >= 19, { timeoutMs: 100_000 });
    const pid = await daemonPid(sandbox);
    expect(started().map((one) => one.pid)).toEqual([pid]);
    const losers = await Promise.all(starts.filter((start) => start.pid !== pid));
    expect(losers.map(({ stdout, exitCode }) => [stdout, exitCode])).toEqual(Array(19).fill(["ocb-daemon ready", 0]));
    await expectGuarding(sandbox);
  });

  test("a second start in the foreground names the first", async () => {
    const sandbox = guardedSandbox();
    const pid = await daemonPid(sandbox);
    const second = await sandbox.daemon(["start"]);
    expect([second.exitCode, second.stderr]).toEqual([1, expect.stringContaining(`already running, pid ${pid}`)]);
    expect(JSON.parse((await sandbox.daemon(["status", "--json"])).stdout)).toMatchObject({ pid, startedBy: "client" });
  });

  test.each([
    ["its socket", (socket: string) => socket],
    ["its socket's directory", dirname],
  ])("a daemon that loses %s makes way for a new one", async (_, pathFrom) => {
    const sandbox = guardedSandbox();
    const first = await daemonPid(sandbox);
    rmSync(pathFrom(socketPath(sandbox.env)), { recursive: true, maxRetries: 5 });
    await expectGuarding(sandbox);
    await until(() => !isRunning(first));
    expect(logOf(sandbox)).toContain("its socket was removed");
    expect(await healthOf(sandbox)).toBeDefined();
  });

  test("a damaged lock file, and a pid that another program has by now, do no harm", async () => {
    const sandbox = guardedSandbox();
    await killDaemon(sandbox);
    const bystander = sandbox.run("sleep", ["120"]);
    onTestFinished(() => void bystander.kill());
    const socket = socketPath(sandbox.env);
    sandbox.write({ [`${socket}.lock`]: "rubbish ".repeat(1000), [`${socket}.pid`]: String(bystander.pid) });
    expect((await sandbox.daemon(["stop"])).stdout).toBe("No ocb daemon was running.");
    await expectGuarding(sandbox);
    expect(isRunning(bystander.pid!)).toBe(true);
  });
});

describe("the socket", () => {
  test("is private, and the same with and without XDG_RUNTIME_DIR", async () => {
    const sandbox = guardedSandbox();
    const { pid, socket } = await sandbox.client().call("health", {});
    expect([statSync(dirname(socket)).mode & 0o777, statSync(socket).mode & 0o777]).toEqual([0o700, 0o600]);
    const status = await sandbox.daemon(["status", "--json"], { env: { XDG_RUNTIME_DIR: join(sandbox.root, "gone") } });
    expect(JSON.parse(status.stdout)).toMatchObject({ pid, socket });
  });

  test("moves to a short path under a very long HOME", async () => {
    const sandbox = guardedSandbox((root) => ({ HOME: join(root, "long ".repeat(40), "é".repeat(60)) }));
    const socket = socketPath(sandbox.env);
    await expectGuarding(sandbox);
    expect((await healthOf(sandbox))?.socket).toBe(socket);
    expect(socket).toMatch(/^\/tmp\/ocb-\d+-\w+\/v1\.sock$/);
    await sandbox.daemon(["stop"]);
    rmSync(dirname(socket), { recursive: true });
  });

  async function expectRefusal(prepare: (directory: string) => void, message: string) {
    const sandbox = guardedSandbox((root) => ({ OCB_SOCKET: join(root, "run/s") }));
    const directory = join(sandbox.root, "run");
    prepare(directory);
    await expect(askAbout(sandbox, "ls")).rejects.toThrow(`The socket directory ${directory} ${message}`);
    for (const command of ["start", "status"]) {
      const { exitCode, stderr } = await sandbox.daemon([command]);
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
    }
    expect(readdirSync(directory)).toEqual([]);
  }

  test.each([0o777, 0o770, 0o1777])("is refused by both ends in a directory that others can write to (%i)", (mode) =>
    expectRefusal((directory) => {
      mkdirSync(directory);
      chmodSync(directory, mode);
    }, "is writable by others"),
  );

  const asRoot = test.runIf(process.getuid?.() === 0);

  asRoot("is refused by both ends in another user's directory", () =>
    expectRefusal((directory) => {
      mkdirSync(directory, 0o700);
      chownSync(directory, 54_321, 54_321);
    }, "belongs to another user"),
  );

  asRoot("is refused behind another user's link", () =>
    expectRefusal((directory) => {
      mkdirSync(`${directory}-real`, 0o700);
      symlinkSync(`${directory}-real`, directory);
      lchownSync(directory, 54_321, 54_321);
    }, "belongs to another user"),
  );

  test.each([
    ["is relative", () => "ocb.sock"],
    ["is longer than 103 bytes", (root: string) => join(root, "s".repeat(100))],
    ["cannot be used (ENOTDIR)", (root: string) => join(root, "plugins/runs/below/s")],
  ])("is refused when OCB_SOCKET %s", async (message, socketIn) => {
    const sandbox = guardedSandbox((root) => ({ OCB_SOCKET: socketIn(root) }));
    await expect(askAbout(sandbox, "ls")).rejects.toThrow(message);
    expect((await sandbox.daemon(["start"])).stderr).toContain(message);
  });
});

test("a client survives another program on the socket", async () => {
  const sandbox = guardedSandbox((root) => ({ OCB_SOCKET: join(root, "s") }));
  const other = createServer((_request, response) => response.end("<html>\n")).listen(sandbox.env.OCB_SOCKET);
  await expect(askAbout(sandbox, "ls")).rejects.toThrow("is no ocb daemon");
  other.close().closeAllConnections();
});

describe("a daemon that cannot start", () => {
  test("says so when there is no Node", async () => {
    const sandbox = guardedSandbox((root) => ({ OCB_NODE: join(root, "no-node") }));
    await expect(askAbout(sandbox, "ls")).rejects.toThrow("no Node.js was found");
  });

  test("names the fix for a broken SQLite driver, is not tried at every call, and ends a service for good", async () => {
    const sandbox = guardedSandbox((root) => ({ OCB_NODE: join(root, "node") }));
    const { root, daemon } = copyPackage(join(sandbox.root, "copy"));
    rmSync(join(root, "node_modules/better-sqlite3"));
    sandbox.write({
      node: `#!/bin/sh\necho >> ${sandbox.root}/launches\nexec '${process.execPath}' "$@"`,
      "copy/node_modules/better-sqlite3/package.json": { version: "12.11.1" },
      "copy/node_modules/better-sqlite3/index.js":
        'throw new Error("The module was compiled using\\nNODE_MODULE_VERSION 1")',
    });
    const fix = `(it was built for another version). Run \`npm rebuild better-sqlite3\` in ${root} with this Node`;
    const client = createClient(sandbox.env, daemon);
    for (let call = 0; call < 5; call++) await expect(client.call("health", {})).rejects.toThrow(fix);
    expect(sandbox.read("launches").length).toBeLessThan(5);
    expect(existsSync(socketPath(sandbox.env))).toBe(false);

    const asService = (manager: string) => sandbox.run(process.execPath, [daemon, "start", "--service", manager]);
    expect(await asService("systemd")).toMatchObject({ exitCode: 78, stderr: expect.stringContaining(fix) });
    expect(await asService("launchd")).toMatchObject({ exitCode: 0 });
    expect((await sandbox.daemon(["logs"])).stdout).toContain(fix);
  });
});
