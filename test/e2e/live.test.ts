// Plugins change while OpenCode runs.
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, markdown, OPENCODE_HOSTS, until, useHost } from "../harness/index.ts";
import type { V1Host } from "../harness/v1-host.ts";

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const rig = useHost(kind, async ({ sandbox }) => {
    await sandbox.install({
      demo: {
        "commands/greet.md": "FIRST-TEXT",
        "skills/s/SKILL.md": markdown({ name: "s", description: "S" }, "OLD-SKILL"),
      },
    });
    sandbox.writeMarketplace({
      demo: {},
      extra: { "commands/added.md": "ADDED-TEXT", "agents/a.md": markdown({ description: "A" }, "A") },
    });
  });
  const at = (path: string) => join(rig.sandbox.root, path);
  const commands = async () => (await rig.host.list()).commands;

  /** A list that is asked of 1.x in the middle of a reload leads to another. */
  async function untilReloaded(cause: () => Promise<unknown>) {
    const host = rig.host as V1Host;
    const before = host.reloadCount;
    await cause();
    await expect.poll(() => host.reloadCount).toBeGreaterThan(before);
  }

  /** Makes a change, and waits until the host's lists have followed without any prompt to prod them. */
  async function change(action: () => unknown, isDone: (commands: string[]) => boolean) {
    const turn = await rig.host.send("warm");
    await action();
    if (kind === "v1") {
      await expect.poll(() => turn.shown).toContain("/ocb-reload");
      await untilReloaded(() => rig.host.send("/ocb-reload"));
    }
    await expect.poll(async () => isDone(await commands())).toBe(true);
  }

  test("the text of a command and of a skill follow the disk at the very next request", async () => {
    expect((await rig.host.send("/greet")).last.conversation).toContain("FIRST-TEXT");
    rig.sandbox.write({
      "market/demo/commands/greet.md": "SECOND-TEXT",
      "market/demo/skills/s/SKILL.md": markdown({ name: "s", description: "S" }, "NEW-SKILL"),
    });
    const { last } = await rig.host.send("/greet", [call("Skill", { skill: "s" })]);
    expect(last.conversation).toMatch(/SECOND-TEXT.*NEW-SKILL/s);
  });

  test("an install, a disable and an enable", async () => {
    await change(
      () => rig.sandbox.claude(["plugin", "install", "extra@acme"]),
      (names) => names.includes("extra:added"),
    );
    expect((await rig.host.list()).agents).toContain("extra:a");
    expect((await rig.host.send("/added")).last.conversation).toContain("ADDED-TEXT");
    await change(
      () => rig.sandbox.claude(["plugin", "disable", "extra@acme"]),
      (names) => !names.includes("extra:added"),
    );
    await change(
      () => rig.sandbox.ocb(["enable", "extra"]),
      (names) => names.includes("extra:added"),
    );
  });

  test("an atomic save into a folder that did not exist", async () => {
    const save = () => {
      rig.sandbox.write({ "staged.md": "X" });
      mkdirSync(at("market/demo/commands/new/deep"), { recursive: true });
      renameSync(at("staged.md"), at("market/demo/commands/new/deep/saved.md"));
    };
    await change(save, (names) => names.includes("demo:new:deep:saved"));
  });

  test("a root that is swapped, and an edit after that", async () => {
    const swap = () => {
      rig.sandbox.write({ "next/.claude-plugin/plugin.json": { name: "demo" }, "next/commands/swapped.md": "X" });
      renameSync(at("market/demo"), at("previous"));
      renameSync(at("next"), at("market/demo"));
    };
    await change(swap, (names) => names.includes("demo:swapped"));
    await change(
      () => rig.sandbox.write({ "market/demo/commands/after.md": "X" }),
      (names) => names.includes("demo:after"),
    );
  });

  test("a source that appears later, and a link that is retargeted", async () => {
    const link = (version: string) => {
      rig.sandbox.write({
        [`${version}/.claude-plugin/plugin.json`]: { name: "linked" },
        [`${version}/commands/${version}.md`]: "X",
      });
      mkdirSync(at("home/.agents/plugins"), { recursive: true });
      symlinkSync(at(version), at("link"));
      renameSync(at("link"), at("home/.agents/plugins/linked"));
    };
    await change(
      () => link("one"),
      (names) => names.includes("linked:one"),
    );
    await change(
      () => link("two"),
      (names) => names.includes("linked:two") && !names.includes("linked:one"),
    );
  });

  if (kind === "v1")
    test("/ocb-reload waits for a running turn", async () => {
      const [busy, other] = [await rig.host.session(), await rig.host.session()];
      rig.sandbox.write({ "market/demo/commands/waited.md": "X" });
      let listedMeanwhile: string[] = [];
      const reloadMeanwhile = async () => {
        await rig.host.api(`/session/${other.id}/command`, { command: "ocb-reload", arguments: "" });
        listedMeanwhile = await commands();
        return call("Bash", { command: "touch survived" });
      };
      await untilReloaded(async () => expect((await busy.send("go", [reloadMeanwhile])).requests).toHaveLength(2));
      expect([rig.sandbox.exists("project/survived"), listedMeanwhile.includes("demo:waited")]).toEqual([true, false]);
      await expect.poll(commands).toContain("demo:waited");
    });

  if (kind === "v1")
    test("lists that are asked for all through a reload have the plugins in the end", async () => {
      let isAsking = true;
      const asking = ["/command", "/agent", "/skill"].map((path) =>
        until(() => rig.host.fetch(path).then((reply) => reply.text().then(() => !isAsking)), { pauseMs: 1 }),
      );
      await untilReloaded(() => rig.host.send("/ocb-reload"));
      isAsking = false;
      await Promise.all(asking);
      const ours = async () => {
        const { commands, agents } = await rig.host.list();
        return [commands.includes("extra:added"), agents.includes("extra:a")];
      };
      await expect.poll(ours).toEqual([true, true]);
    });

  test("a command of a plugin that was just disabled does not run", async () => {
    await rig.sandbox.ocb(["disable", "extra"]);
    expect((await rig.host.send("/extra:added")).requests).toEqual([]);
  });
});
