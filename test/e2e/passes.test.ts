// Calls about which the daemon has nothing to decide are not put to it, and a new guard still holds at once.
import { describe, expect, test } from "vitest";
import { daemonPid } from "../faults/rig.ts";
import { call, OPENCODE_HOSTS } from "../harness/index.ts";
import { bash, on, refuse, useHookRig } from "../parity/hook-rig.ts";

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const { rig, hooks } = useHookRig(kind);
  const glob = call("Glob", { pattern: "*" });
  const after = (action: () => unknown, step: typeof glob) => () => {
    action();
    return step;
  };
  const unrelated = { PreToolUse: on("WebFetch", refuse("OTHER")) };

  test("a tool's later calls do not wait for the daemon", async () => {
    hooks(unrelated);
    await rig.host.send("settle", [glob]);
    const pid = await daemonPid(rig.sandbox);
    const signal = (name: string) => () => process.kill(pid, name);
    const turn = await rig.host.send("go", [glob, after(signal("SIGSTOP"), glob), after(signal("SIGCONT"), glob)]);
    expect(turn.last.toolResults).toHaveLength(3);
    // A call that had waited for it would have had it replaced.
    expect(await daemonPid(rig.sandbox)).toBe(pid);
  });

  test.each([
    ["a hooks file", () => hooks({ PreToolUse: on("Glob", refuse("NEW-GUARD")) }), {}],
    ["the config", () => rig.sandbox.write({ "home/.config/opencode/ocb.jsonc": {} }), { disableAllHooks: true }],
  ])("a guard that %s brings holds for the very next call", async (_, change, config) => {
    hooks("disableAllHooks" in config ? { PreToolUse: on("Glob", refuse("NEW-GUARD")) } : unrelated);
    rig.sandbox.write({ "home/.config/opencode/ocb.jsonc": config });
    const { last } = await rig.host.send("go", [glob, glob, after(change, glob)]);
    expect(last.toolResults.map((text) => text.includes("NEW-GUARD"))).toEqual([false, false, true]);
  });

  test("a skill's guard holds for a tool that was let through before it", async () => {
    hooks(unrelated);
    const script = [bash("touch first"), call("Skill", { skill: "careful" }), bash("touch guarded")];
    expect((await rig.host.send("go", script)).last.toolResults[2]).toContain("SKILL-GUARD");
  });
});
