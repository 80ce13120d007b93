// The daemon fails inside a real OpenCode turn.
import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { socketPath } from "../../protocol/paths.ts";
import { call, isRunning, OPENCODE_HOSTS, type OpenCodeKind, type Step, until, useHost } from "../harness/index.ts";
import { bash } from "../parity/hook-rig.ts";
import {
  addDraft,
  addPlugins,
  bashHook,
  copyPackage,
  daemonPid,
  drafts,
  GUARD,
  healthOf,
  holdGuard,
  logOf,
  releaseGuard,
  runsOf,
} from "./rig.ts";

const OUTAGE = "guard@test guards this call, and its hooks could not be run";

function testFailures(kind: OpenCodeKind) {
  const rig = useHost(kind, ({ sandbox, model }) => {
    addPlugins(sandbox, { guard: GUARD, slow: {} });
    sandbox.configureOpenCode(model.url, { plugin: [copyPackage(join(sandbox.root, "copy")).root] });
  });
  afterEach(() => releaseGuard(rig.sandbox));
  const ran = (name: string) => rig.sandbox.exists(`project/${name}`);
  const after =
    (action: () => unknown, step: Step): Step =>
    async () => {
      await action();
      return step as string;
    };

  describe.each(["SIGKILL", "SIGSTOP"])("%s", (signal) => {
    /** Queues a draft first, which the daemon's successor must have. */
    async function victim(draft: string) {
      const { sandbox } = rig;
      await addDraft(sandbox, draft);
      const [pid, queued] = [await daemonPid(sandbox), await drafts(sandbox)];
      const expectRecovery = async () => {
        expect(isRunning(pid)).toBe(false);
        expect(await drafts(sandbox)).toEqual(queued);
      };
      return { pid, strike: () => process.kill(pid, signal), expectRecovery };
    }

    test("while it is idle", async () => {
      const { strike, expectRecovery } = await victim("idle");
      const [first, second] = [`forbidden-${signal}`, `next-${signal}`];
      const turn = await rig.host.send("go", [after(strike, bash(`touch ${first}`)), bash(`touch ${second}`)]);
      // A dead daemon is known to have run nothing, so the call is sent again. A hung one may have.
      expect(turn.last.toolResults[0]).toContain(signal === "SIGKILL" ? "GUARD-SAYS-NO" : OUTAGE);
      expect(runsOf(rig.sandbox, `touch ${first}`)).toBe(signal === "SIGKILL" ? 1 : 0);
      expect([ran(first), ran(second), runsOf(rig.sandbox, `touch ${second}`)]).toEqual([false, true, 1]);
      await expectRecovery();
    });

    test("in the middle of a hook", async () => {
      const { strike, expectRecovery } = await victim("mid-hook");
      const [first, second] = [`hold-${signal}`, `then-${signal}`];
      holdGuard(rig.sandbox);
      const running = rig.host.send("go", [bash(`touch ${first}`), bash(`touch ${second}`)]);
      await until(() => runsOf(rig.sandbox, `touch ${first}`));
      strike();
      releaseGuard(rig.sandbox);
      expect((await running).last.toolResults[0]).toContain(OUTAGE);
      expect([ran(first), ran(second)]).toEqual([false, true]);
      expect([first, second].map((name) => runsOf(rig.sandbox, `touch ${name}`))).toEqual([1, 1]);
      await expectRecovery();
    });

    test("in the middle of a project's first index", async () => {
      const { sandbox, host } = rig;
      const directory = sandbox.addProject(signal);
      const { strike, expectRecovery } = await victim("mid-index");
      // Each of these matchers stalls the load until its time is up, and leaves a line in the log.
      const slow = Array.from({ length: 200 }, (_, at) => bashHook("true", `(a+)+${signal}${at}$`).hooks.PreToolUse[0]);
      const seen = () => logOf(sandbox).split(`(a+)+${signal}`).length - 1;
      sandbox.write({
        [`${signal}/.agents/ocb.jsonc`]: { enabledPlugins: { "slow@test": true } },
      });
      addPlugins(sandbox, { guard: GUARD, slow: {} }, { enabledPlugins: { "slow@test": false } });
      sandbox.write({ "plugins/slow/hooks/hooks.json": { hooks: { PreToolUse: slow } } });

      const running = host.send("/greet you", [bash("touch forbidden"), bash("touch allowed")], { directory });
      await until(seen);
      strike();
      sandbox.remove("plugins/slow/hooks");
      expect(seen()).toBeLessThan(slow.length);
      const turn = await running;
      expect(turn.last.conversation).toContain("GREET-BODY you");
      expect(turn.last.toolResults[0]).toContain("GUARD-SAYS-NO");
      expect(["forbidden", "allowed"].map((name) => sandbox.exists(join(directory, name)))).toEqual([false, true]);
      await expectRecovery();
    });
  });

  test("with no daemon to be had, guarded calls are blocked and all others run", async () => {
    const { sandbox, host } = rig;
    const directory = dirname(socketPath(sandbox.env));
    const turn = await host.send("go", [
      after(() => chmodSync(directory, 0o777), bash("touch unchecked")),
      call("Write", { file_path: join(sandbox.project, "written"), content: "x" }),
      after(() => chmodSync(directory, 0o700), "Done."),
    ]);
    expect(turn.last.toolResults[0]).toMatch(new RegExp(`${OUTAGE}.*writable by others`));
    expect([ran("unchecked"), ran("written")]).toEqual([false, true]);
  });

  test("an upgrade in the middle of a hook costs the turn nothing", async () => {
    const { sandbox, host } = rig;
    holdGuard(sandbox);
    const running = host.send("go", [bash("touch hold-upgrade"), bash("touch forbidden-upgrade")]);
    await until(() => runsOf(sandbox, "touch hold-upgrade"));
    const before = (await healthOf(sandbox))!;
    const upgraded = copyPackage(join(sandbox.root, "copy"), 1000);
    await sandbox.run(process.execPath, [upgraded.ocb, "list"]);
    releaseGuard(sandbox);
    const turn = await running;
    expect([ran("hold-upgrade"), runsOf(sandbox, "touch hold-upgrade")]).toEqual([true, 1]);
    expect(turn.last.toolResults[1]).toContain("GUARD-SAYS-NO");
    expect((await healthOf(sandbox))?.build).toBe(before.build + 1000);
  });
}

// The hosts run side by side, because most of the time goes to waiting for a daemon that hangs.
describe.concurrent.each(OPENCODE_HOSTS)("under %s", (kind) => {
  describe("a failing daemon", { concurrent: false }, () => testFailures(kind));
});
