import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../protocol/client.ts";
import { guardedSandbox } from "../faults/guarded-sandbox.ts";
import { askAbout, copyPackage, healthOf, rawRequest, succeeds } from "../faults/rig.ts";
import { isRunning, until } from "../harness/index.ts";
import { ManagerDouble, readUnit } from "./manager-double.ts";

const AWKWARD = `a b%h$HOME&<"'`;
const UNITS = { systemd: ".config/systemd/user/ocb.service", launchd: "Library/LaunchAgents/local.ocb.daemon.plist" };

function setUp(name: keyof typeof UNITS) {
  const sandbox = guardedSandbox((root) => ({ HOME: join(root, AWKWARD), API_TOKEN: "SECRET" }));
  const manager = new ManagerDouble(sandbox);
  onTestFinished(() => manager.close());
  const copy = copyPackage(join(sandbox.root, `ocb ${AWKWARD}`));
  const run = (entry: string, ...args: string[]) => sandbox.run(process.execPath, [entry, ...args]);
  return {
    sandbox,
    manager,
    copy,
    run,
    unit: join(sandbox.env.HOME!, UNITS[name]),
    client: createClient(sandbox.env, copy.daemon),
    service: (verb: string, ...flags: string[]) => run(copy.daemon, "service", verb, "--manager", name, ...flags),
    /** Waits until the manager's process is the one that answers. */
    served: () =>
      until(async () => {
        const health = await healthOf(sandbox);
        return health?.pid === manager.pid ? health : undefined;
      }),
  };
}

test.runIf(succeeds("systemd-analyze", "--version"))(
  "systemd accepts the unit, and reads its paths right",
  async () => {
    const { sandbox, copy, service } = setUp("systemd");
    sandbox.write({ "units/ocb.service": (await service("print")).stdout });
    const verify = (env: object) =>
      sandbox.run(
        "systemd-analyze",
        ["--user", "--recursive-errors=no", "verify", join(sandbox.root, "units/ocb.service")],
        {
          env: { XDG_RUNTIME_DIR: sandbox.env.TMPDIR, ...env },
        },
      );
    expect(await verify({})).toMatchObject({ exitCode: 0, stderr: "" });
    const { stdout: dump } = await verify({ SYSTEMD_LOG_LEVEL: "debug" });
    expect(dump).toContain(`Environment: HOME=${sandbox.env.HOME}\n`);
    const asShellWords = /Command Line: (.*)/.exec(dump)![1];
    const { stdout } = await sandbox.run("sh", ["-c", `printf '%s\\n' ${asShellWords}`]);
    expect(stdout.split("\n").slice(1)).toEqual([copy.daemon, "start", "--service", "systemd"]);
  },
);

for (const name of ["systemd", "launchd"] as const) {
  describe.runIf(name === "systemd" || succeeds("python3", "-c", "import plistlib"))(name, () => {
    test("from install to removal, the manager's daemon is the only one", async () => {
      const { sandbox, manager, copy, run, unit, client, service, served } = setUp(name);
      const { pid: autoStarted } = await client.call("health", {});
      expect(await service("install", "--http-port", "0")).toMatchObject({ exitCode: 0, stderr: "" });
      expect(sandbox.read(unit)).toBe(`${(await service("print", "--http-port", "0")).stdout}\n`);
      expect(Object.keys(readUnit(sandbox.read(unit)).env)).toEqual(["HOME", "OCB_SOCKET"]);
      const first = await served();
      await until(() => !isRunning(autoStarted));
      expect((await rawRequest({ host: "127.0.0.1", port: first.httpPort, path: "/health" })).status).toBe(200);

      process.kill(first.pid, "SIGKILL");
      await until(() => manager.exits.length === 1);
      await served();

      // A stop is no failure, so the service stays down until a client has work for it.
      await sandbox.daemon(["stop"]);
      await until(() => manager.exits.length === 2);
      expect(manager.pid).toBeUndefined();
      expect((await askAbout(sandbox, "forbidden", {}, client)).block).toContain("GUARD-SAYS-NO");
      await served();

      copyPackage(copy.root, 1000);
      expect((await run(copy.ocb, "setup")).exitCode).toBe(0);
      expect((await served()).build).toBe(first.build + 1000);
      expect(manager.exits).toEqual([null, 0, 75]);

      expect((await service("install")).exitCode).toBe(0);
      expect((await served()).httpPort).toBeUndefined();

      const { stdout } = await run(copy.ocb, "setup", "--undo");
      expect(stdout).toContain(`Remove the service ${unit}`);
      expect(stdout).toContain(`Your data stays in ${sandbox.env.HOME}/.local/share/ocb`);
      expect([sandbox.exists(unit), manager.pid, await healthOf(sandbox)]).toEqual([false, undefined, undefined]);
    });
  });
}

test("without a running manager, install leaves nothing, and an installed unit keeps no client waiting", async () => {
  const { sandbox, manager, copy, run, unit, client, service } = setUp("systemd");
  manager.isReachable = false;
  const refused = await service("install");
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining("Failed to connect to bus")]);
  expect(sandbox.exists(unit)).toBe(false);

  sandbox.write({ [unit]: (await service("print")).stdout });
  expect((await client.call("health", {})).startedBy).toBe("client");
  expect((await run(copy.daemon, "service", "uninstall")).stdout).toContain(unit);
  expect(sandbox.exists(unit)).toBe(false);
});

test("a service gives way for good to a newer ocb that lies elsewhere", async () => {
  const { sandbox, manager, run, service } = setUp("systemd");
  const newer = copyPackage(join(dirname(sandbox.project), "newer"), 1000);
  await run(newer.daemon, "start", "--detach");
  const { pid } = (await healthOf(sandbox))!;
  const { command, env, restartsAfter } = readUnit((await service("print")).stdout);
  const { exitCode, stderr } = await sandbox.run(command[0]!, command.slice(1), { env });
  expect([restartsAfter(exitCode!), stderr]).toEqual([false, expect.stringContaining("A newer ocb is running")]);
  expect([(await healthOf(sandbox))?.pid, manager.pid]).toEqual([pid, undefined]);
});

test("a line break in a path never reaches a unit", async () => {
  const sandbox = guardedSandbox(() => ({ CLAUDE_CONFIG_DIR: "/a\nExecStartPre=/bin/false" }));
  const { exitCode, stdout, stderr } = await sandbox.daemon(["service", "print"]);
  expect([exitCode, stdout, stderr]).toEqual([1, "", expect.stringContaining("holds a control character")]);
});
