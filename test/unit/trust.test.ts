import { describe, expect, test } from "vitest";
import { markdown } from "../harness/index.ts";
import { CLAUDE, claudePlugin, hook, installed, switches, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const { on, status } = tree;

describe("trust", () => {
  const trust = (...flags: string[]) => tree.sandbox.ocb(["trust", ...flags]);
  const vendored = {
    "project/.agents/ocb.jsonc": { sources: ["../vendor", "~/.claude/plugins"] },
    ...claudePlugin("project/vendor/p", "p", { "hooks/hooks.json": hook("./check") }),
  };

  test("every way in which a repository brings a plugin needs it", async () => {
    const marketplace = { team: { source: { source: "directory", path: "./market" } } };
    const files = {
      ...vendored,
      "project/.agents/agent-plugin-support.json": { extraPluginDirs: { "extra@local": "../extra" } },
      "project/.claude/settings.json": { extraKnownMarketplaces: marketplace, ...switches({ "t@team": true }) },
      "project/market/.claude-plugin/marketplace.json": { plugins: [{ name: "t", source: "./t" }] },
      ...claudePlugin("project/market/t", "t"),
      ...claudePlugin("project/extra", "extra"),
      ...claudePlugin("project/.claude/skills/s", "s"),
    };
    const before = await status(files);
    expect(before.plugins.map(({ reason }) => reason)).toEqual(Array(4).fill(expect.stringContaining("ocb trust")));
    expect((await tree.index()).notices).toHaveLength(1);
    await trust("--yes");
    expect((await on()).toSorted()).toEqual(["extra@local", "p@vendor", "s@skills-dir", "t@team"]);
  });

  test("before it a repository can switch the user's plugins, but not their hooks, options or marketplaces", async () => {
    const files = {
      ...installed,
      [`${CLAUDE}/cache/m/b/1.0.0/hooks/hooks.json`]: hook("true"),
      "project/.claude/settings.json": { disableAllHooks: true },
      "project/.agents/ocb.jsonc": {
        ...switches({ "a@m": false, "b@m": true }),
        disableAllHooks: true,
        hooks: { disabled: ["*"] },
        pluginOptions: {},
      },
    };
    expect(await on(files)).toEqual(["b@m"]);
    expect((await tree.index()).guards.plugins).toHaveLength(1);
    await trust("--yes");
    expect((await tree.index()).guards.plugins).toHaveLength(0);
    expect((await status()).diagnostics).toMatchObject([{ message: expect.stringContaining("pluginOptions") }]);
  });

  test("it shows what it is about to trust, asks, and can be revoked", async () => {
    tree.sandbox.write(vendored);
    const unanswered = await trust();
    expect(unanswered.stdout).toContain("hook PreToolUse:1: ./check");
    expect([unanswered.exitCode, await on()]).toEqual([1, []]);
    await tree.sandbox.ocb(["trust"], { input: "y\n" });
    expect(await on()).toEqual(["p@vendor"]);
    await trust("--revoke");
    expect(await on()).toEqual([]);
  });

  test.each([
    ["a command's text", { "project/vendor/p/commands/c.md": "New" }, "trusted"],
    ["a hook", { "project/vendor/p/hooks/hooks.json": hook("./other") }, "changed"],
    [
      "a skill's hook",
      { "project/vendor/p/skills/s/SKILL.md": markdown({ hooks: JSON.stringify(hook("x").hooks) }, "S") },
      "changed",
    ],
    ["a server", { "project/vendor/p/.mcp.json": { s: { command: "x" } } }, "changed"],
    ["the sources", { "project/.agents/ocb.jsonc": { sources: ["../vendor"] } }, "changed"],
    ["the plugins in a source", claudePlugin("project/vendor/q", "q"), "changed"],
  ])("after a change to %s", async (_, change, state) => {
    tree.sandbox.write(vendored);
    await trust("--yes");
    const after = await status(change);
    expect([after.trust.state, after.plugins[0]!.enabled]).toEqual([state, state === "trusted"]);
  });

  test("standalone bridges the user's own set-up, and the project's once it is trusted", async () => {
    const files = {
      "home/.claude/settings.json": hook("user-hook"),
      "home/.claude/commands/mine.md": "Mine",
      "home/.claude/agents/team/helper.md": markdown({ name: "helper", description: "H" }, "H"),
      "home/.claude/skills/native/SKILL.md": markdown({ name: "native", description: "N" }, "N"),
      "home/.claude.json": { mcpServers: { own: { command: "x" } }, other: 1 },
      "project/.claude/settings.local.json": hook("project-hook"),
      "project/.claude/commands/ours.md": "Ours",
      "project/.mcp.json": { mcpServers: { shared: { command: "y" } } },
    };
    const summary = async (more = {}) => {
      const { commands, agents, skills, servers, guards } = await tree.index(more);
      return [
        ...[...commands, ...agents, ...skills, ...servers].map(({ name }) => name),
        ...guards.plugins.map(({ plugin }) => plugin),
      ];
    };
    expect(await summary(files)).toEqual([]);
    expect(await summary({ [USER_CONFIG]: { standalone: true } })).toEqual([
      "mine",
      "helper",
      "own",
      "user@standalone",
    ]);
    await trust("--yes");
    expect(await summary()).toEqual([
      "ours",
      "mine",
      "helper",
      "shared",
      "own",
      "project@standalone",
      "user@standalone",
    ]);
  });
});
