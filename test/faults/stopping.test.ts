import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUILD_HEADER } from "../../protocol/build.ts";
import { createClient } from "../../protocol/client.ts";
import { socketPath } from "../../protocol/paths.ts";
import { subscribe } from "../../protocol/subscribe.ts";
import { isRunning, until } from "../harness/index.ts";
import { guardedSandbox } from "./guarded-sandbox.ts";
import {
  addPlugins,
  askAbout,
  copyPackage,
  daemonPid,
  healthOf,
  holdGuard,
  logOf,
  rawRequest,
  releaseGuard,
  runsOf,
  startDaemon,
} from "./rig.ts";

describe("SIGTERM", () => {
  test("lets a running hook finish, while a successor takes new calls", async () => {
    const sandbox = guardedSandbox();
    const { pid, ended } = await startDaemon(sandbox);
    const client = sandbox.client();
    // Leaves the client with several open connections to the daemon that is about to stop.
    await Promise.all(Array.from({ length: 8 }, () => askAbout(sandbox, "ls", {}, client)));
    holdGuard(sandbox);
    const held = askAbout(sandbox, "hold forbidden", {}, client);
    await until(() => runsOf(sandbox, "hold forbidden"));
    process.kill(pid, "SIGTERM");
    await until(() => logOf(sandbox).includes("SIGTERM"));

    expect((await askAbout(sandbox, "forbidden", {}, client)).block).toContain("GUARD-SAYS-NO");
    expect(await daemonPid(sandbox)).not.toBe(pid);
    expect(isRunning(pid)).toBe(true);
    releaseGuard(sandbox);
    expect((await held).block).toContain("GUARD-SAYS-NO");
    expect((await ended).exitCode).toBe(0);
    expect(runsOf(sandbox, "hold forbidden")).toBe(1);
    expect(readdirSync(dirname(socketPath(sandbox.env))).sort()).toEqual(["v1.sock", "v1.sock.lock", "v1.sock.pid"]);
  });

  test("lets a hook that is waiting for the model have its answer", async () => {
    const sandbox = guardedSandbox();
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "prompt", prompt: "Is it safe?" }] }] };
    addPlugins(sandbox, { judge: { "hooks/hooks.json": { hooks } } });
    const pid = await daemonPid(sandbox);
    const onQuestion = async ({ type }: { type: string }) => {
      if (type !== "model") return null;
      process.kill(pid, "SIGTERM");
      await until(async () => (await daemonPid(sandbox)) !== pid);
      return '{"ok": false, "reason": "MODEL-SAYS-NO"}';
    };
    expect((await askAbout(sandbox, "ls", { onQuestion })).block).toContain("MODEL-SAYS-NO");
  });

  test("`stop` ends a daemon that hangs", async () => {
    const sandbox = guardedSandbox();
    const pid = await daemonPid(sandbox);
    process.kill(pid, "SIGSTOP");
    expect((await sandbox.daemon(["stop"])).stdout).toBe(`Stopped the ocb daemon, pid ${pid}.`);
    expect(isRunning(pid)).toBe(false);
    expect((await sandbox.daemon(["status", "--json"])).exitCode).toBe(1);
  });
});

test("only a daemon that a client started, and that has no client, exits when idle", async () => {
  const idleSoon = () => guardedSandbox(() => ({ OCB_IDLE_SECONDS: "3" }));
  const [byUser, watched, clock] = [idleSoon(), idleSoon(), idleSoon()];
  const { pid: usersPid } = await startDaemon(byUser);
  const leaving = new AbortController();
  await watched.client().call("watch", { context: watched.context(), role: "shim" }, { signal: leaving.signal });
  const watchedPid = await daemonPid(watched);

  // It was started last, so by its exit the others have been idle for longer.
  const clockPid = await daemonPid(clock);
  await until(() => !isRunning(clockPid));
  expect(logOf(clock)).toContain("it had no clients");
  expect([isRunning(usersPid), isRunning(watchedPid)]).toEqual([true, true]);
  leaving.abort();
  await until(() => !isRunning(watchedPid));
  expect(isRunning(usersPid)).toBe(true);
});

describe("another build", () => {
  test("a newer one replaces the daemon under its clients, and an older one never does", async () => {
    const sandbox = guardedSandbox();
    const old = copyPackage(join(sandbox.root, "copy"));
    const oldClient = createClient(sandbox.env, old.daemon);
    const before = await oldClient.call("health", {});
    const leaving = new AbortController();
    const connections: boolean[] = [];
    const onConnection = (isConnected: boolean) =>
      void (isConnected !== connections.at(-1) && connections.push(isConnected));
    subscribe(oldClient, () => ({ context: sandbox.context(), role: "shim" }), { onConnection }, leaving.signal);
    holdGuard(sandbox);
    const held = askAbout(sandbox, "hold forbidden", {}, oldClient);
    await until(() => runsOf(sandbox, "hold forbidden") && connections.length > 0);

    const upgraded = copyPackage(old.root, 1000);
    expect((await sandbox.run(process.execPath, [upgraded.daemon, "status"])).stdout).toContain(`pid ${before.pid}`);
    expect((await sandbox.run(process.execPath, [upgraded.ocb, "setup"])).exitCode).toBe(0);
    const after = await healthOf(sandbox);
    expect(after?.build).toBe(before.build + 1000);
    releaseGuard(sandbox);
    expect((await held).block).toContain("GUARD-SAYS-NO");
    await until(() => !isRunning(before.pid));
    await expect.poll(() => connections).toEqual([true, false, true]);
    leaving.abort();

    expect((await sandbox.ocb(["list"])).exitCode).toBe(0);
    expect((await askAbout(sandbox, "forbidden", {}, oldClient)).block).toContain("GUARD-SAYS-NO");
    expect(await daemonPid(sandbox)).toBe(after?.pid);
  });

  test("a request that makes the daemon step down runs nothing", async () => {
    const sandbox = guardedSandbox();
    const { socket, build, pid } = await sandbox.client().call("health", {});
    const headers = { "content-type": "application/json", [BUILD_HEADER]: build + 1 };
    const reply = await rawRequest({ socketPath: socket, method: "POST", path: "/rpc/event", headers }, "{}");
    expect(reply.status).toBe(503);
    await until(() => !isRunning(pid));
  });

  test("a client that outlives a downgrade settles for the older daemon", async () => {
    const sandbox = guardedSandbox();
    const newer = copyPackage(join(sandbox.root, "copy"), 1000);
    const older = copyPackage(join(sandbox.root, "older"));
    sandbox.write({ [newer.daemon]: `await import(${JSON.stringify(older.daemon)});` });
    expect(await sandbox.run(process.execPath, [newer.ocb, "setup"])).toMatchObject({ exitCode: 0, stderr: "" });
  });
});
