// Config layers, sources, enablement and trust.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { configJsonSchema } from "../../daemon/config/schema.ts";
import { markdown, PACKAGE_ROOT } from "../harness/index.ts";
import { claudePlugin, claudeTree, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const { at, on, status } = tree;
const CLAUDE = "home/.claude/plugins";
const SUPPORT = "home/.agents/agent-plugin-support.json";
const switches = (enabledPlugins: object) => ({ enabledPlugins });
const installed = {
  ...claudeTree(CLAUDE, { "a@m": {}, "b@m": {} }),
  "home/.claude/settings.json": switches({ "a@m": true }),
};
const standard = (root: string, name: string) => ({
  [`${root}/plugin.json`]: { $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", name },
});
const hook = (command: string) => ({ hooks: { PreToolUse: [{ hooks: [{ type: "command", command }] }] } });

test("the shipped JSON Schema is the config's own", () => {
  expect(JSON.parse(readFileSync(join(PACKAGE_ROOT, "dist/ocb.schema.json"), "utf8"))).toEqual(configJsonSchema());
  expect(configJsonSchema()).toMatchObject({
    additionalProperties: false,
    properties: { promptBudget: { default: 32_000 } },
  });
});

describe("sources", () => {
  test("with no config, Claude's tree follows Claude's settings and ~/.agents/plugins is all on", async () => {
    const files = {
      ...installed,
      ...standard("home/.agents/plugins/g", "greeter"),
      ...claudePlugin("home/.agents/plugins/x", "own"),
    };
    expect(await on(files)).toEqual(["a@m", "greeter@agents", "own@agents"]);
  });

  test("a link from ~/.agents/plugins to Claude's tree loads each plugin once", async () => {
    tree.sandbox.write({ ...installed, "home/.agents/.keep": "" });
    symlinkSync(at(CLAUDE), at("home/.agents/plugins"));
    expect(await status()).toMatchObject({ plugins: [{ id: "a@m" }, { id: "b@m" }], diagnostics: [] });
  });

  test("a tree that agent-plugin-support.json names ignores Claude's settings", async () => {
    const sources = [
      { path: "~/.claude/plugins", format: "claude" },
      { path: "~/.agents/plugins", format: "agent-plugins" },
    ];
    const config = { $schema: "https://example.com/schema.json", sources, enabledPlugins: { "a@m": false } };
    const others = {
      ...standard("home/.agents/plugins/g", "greeter"),
      ...claudePlugin("home/.agents/plugins/x", "own"),
    };
    expect(await on({ ...installed, ...others, [SUPPORT]: config })).toEqual(["b@m", "greeter@agents"]);
    expect(await on({}, { options: { mode: "mirror-claude" } })).toEqual(["greeter@agents"]);
  });

  test("shorthand, relative paths, labels, reserved children and `enabled`", async () => {
    const sources = ["./pack", { path: "../tagged", label: "team" }, { path: "~/off", enabled: false }];
    const hidden = ["cache", "data", "marketplaces", "repos", ".git"].map((name) =>
      standard(`home/.agents/pack/${name}`, "no"),
    );
    const files = [
      standard("home/.agents/pack/p", "one"),
      standard("home/tagged/p", "two"),
      standard("home/off/p", "three"),
      ...hidden,
    ];
    expect(await on(Object.assign({ ...installed, [SUPPORT]: { sources } }, ...files))).toEqual([
      "one@pack",
      "two@team",
    ]);
  });

  test("of two plugins with one name the first source's wins, with a warning", async () => {
    const { plugins, diagnostics } = await status({ ...installed, ...standard("home/.agents/plugins/a", "a") });
    expect(plugins.find(({ id }) => id === "a@agents")).toMatchObject({
      enabled: false,
      reason: expect.stringContaining("a@m"),
    });
    expect(diagnostics).toMatchObject([{ level: "warning" }]);
  });

  test("extraPluginDirs loads either format, and skipInstalled nothing else", async () => {
    const files = { ...installed, ...claudePlugin("c", "mine"), ...standard("s", "std") };
    const options = { extraPluginDirs: { "mine@local": at("c"), "std@local": at("s") }, skipInstalled: true };
    expect((await status(files, { options })).plugins).toMatchObject([
      { format: "claude", enabled: true },
      { format: "agent-plugins", enabled: true },
    ]);
  });

  test("a root is looked for at installPath, then in the cache, then in the marketplace's clone", async () => {
    const records = (installPath: string) => [{ scope: "user", installPath, version: "1" }];
    const plugins = {
      "home@m": records("$HOME/there"),
      "cached@m": records("/gone"),
      "cloned@m": records("/gone"),
      "lost@m": records("/gone"),
      "elsewhere@m": [{ scope: "project", projectPath: "/other", installPath: "~/there" }],
    };
    const files = {
      "home/.agents/plugins/installed_plugins.json": { version: 2, plugins },
      "home/.agents/plugins.json": { extraKnownMarketplaces: { m: { source: { source: "github", repo: "o/r" } } } },
      "home/.agents/plugins/marketplaces/m/.claude-plugin/marketplace.json": {
        plugins: [{ name: "cloned", source: "./c" }],
      },
      ...claudePlugin("home/there", "home"),
      ...claudePlugin("home/.agents/plugins/cache/m/cached/1", "cached"),
      ...claudePlugin("home/.agents/plugins/marketplaces/m/c", "cloned"),
    };
    expect((await status(files)).plugins).toMatchObject([
      { id: "cached@m", resolvedVia: "cache" },
      { id: "cloned@m", resolvedVia: "marketplace-clone" },
      { id: "home@m", resolvedVia: "installPath", root: at("home/there") },
      { id: "lost@m", enabled: false, root: null, tried: ["/gone", at("home/.agents/plugins/cache/m/lost/1")] },
    ]);
  });

  test("from a git marketplace, the user's word loads a plugin that was never installed, and a project's does not", async () => {
    const clone = `${CLAUDE}/marketplaces/m`;
    const files = {
      [`${CLAUDE}/known_marketplaces.json`]: { m: { source: { source: "git", url: "x" }, installLocation: at(clone) } },
      [`${clone}/.claude-plugin/marketplace.json`]: {
        plugins: ["u", "p"].map((name) => ({ name, source: `./${name}` })),
      },
      ...claudePlugin(`${clone}/u`, "u"),
      ...claudePlugin(`${clone}/p`, "p"),
      "home/.claude/settings.json": switches({ "u@m": true }),
      "project/.claude/settings.json": switches({ "p@m": true }),
    };
    expect(await on(files)).toEqual(["u@m"]);
  });
});

describe("enablement", () => {
  test("each layer outranks those below it", async () => {
    tree.sandbox.env.OCB_CLAUDE_MANAGED_DIR = at("managed");
    const lowestFirst = [
      "home/.claude/settings.json",
      "project/.claude/settings.json",
      "project/.claude/settings.local.json",
      "managed/managed-settings.json",
      "managed/managed-settings.d/10-a.json",
      "managed/managed-settings.d/20-b.json",
      "home/.agents/plugins.json",
      "project/.agents/plugins.json",
      SUPPORT,
      USER_CONFIG,
      "project/.agents/agent-plugin-support.json",
      "project/.agents/ocb.jsonc",
    ];
    tree.sandbox.write(installed);
    for (const [rank, file] of lowestFirst.entries()) {
      const enabled = rank % 2 === 1;
      const { plugins } = await status({ [file]: switches({ "a@m": enabled }) });
      expect(plugins[0]).toMatchObject({ enabled, sourceFile: at(file) });
    }
  });

  test("blockedPlugins is the union of all layers, and beats every switch", async () => {
    const files = {
      ...installed,
      [USER_CONFIG]: { blockedPlugins: ["a@m"] },
      "project/.agents/ocb.jsonc": { blockedPlugins: [], ...switches({ "a@m": true, "b@m": true }) },
    };
    expect(await on(files)).toEqual(["b@m"]);
    expect(await on({}, { options: { blockedPlugins: ["b@m"] } })).toEqual([]);
  });

  test.each([
    { plugin: [[PACKAGE_ROOT, { blockedPlugins: ["a@m"] }]] },
    { plugins: [{ package: PACKAGE_ROOT, options: { blockedPlugins: ["a@m"] } }] },
  ])("the CLI sees the options of OpenCode's entry", async (config) => {
    expect(await on({ ...installed, "home/.config/opencode/opencode.json": config })).toEqual([]);
  });
});

describe("config", () => {
  test("a wrong key costs that key alone, and says so", async () => {
    const config = {
      strict: "yes",
      blockedPlugins: [1, "a@m"],
      hooks: { timeout: -1, extra: 1 },
      sourcez: [],
      enabledPlugins: { "b@m": true, "c@m": 0 },
    };
    const { plugins, diagnostics } = await status({ ...installed, [USER_CONFIG]: config });
    expect(plugins.map(({ enabled }) => enabled)).toEqual([false, true]);
    expect(diagnostics.map(({ message }) => /"(.*?)"/.exec(message)![1]).sort()).toEqual([
      "blockedPlugins.0",
      "enabledPlugins.c@m",
      "hooks.extra",
      "hooks.timeout",
      "sourcez",
      "strict",
    ]);
  });

  test("a settings file that stops parsing keeps its last good value", async () => {
    await status(installed);
    const { plugins, diagnostics } = await status({ "home/.claude/settings.json": '{"enabledPlugins": {' });
    expect(plugins[0]!.enabled).toBe(true);
    expect(diagnostics).toMatchObject([
      { level: "error", file: at("home/.claude/settings.json"), message: expect.stringContaining("line 1") },
    ]);
  });

  test("strict injects nothing after a parse failure, and keeps the guards", async () => {
    const files = { "commands/ok.md": "OK", ".mcp.json": "{", "hooks/hooks.json": hook("true") };
    const lenient = await tree.index(claudePlugin("home/.agents/plugins/p", "p", files));
    const strict = await tree.index({}, { options: { strict: true } });
    expect([lenient.commands.length, strict.commands.length, strict.guards.plugins.length]).toEqual([2, 0, 1]);
    expect(strict.notices).toMatchObject([{ level: "error", text: expect.stringContaining(".mcp.json") }]);
  });

  test("mcpDisabled and lspDisabled leave the servers out", async () => {
    const files = {
      ".mcp.json": { s: { command: "x" } },
      ".lsp.json": { l: { command: "x", extensionToLanguage: { ".x": "x" } } },
    };
    expect(await tree.index(claudePlugin("home/.agents/plugins/p", "p", files))).toMatchObject({
      servers: [{}],
      languageServers: [{}],
    });
    expect(await tree.index({ [USER_CONFIG]: { mcpDisabled: true, lspDisabled: true } })).toMatchObject({
      servers: [],
      languageServers: [],
    });
    expect((await status()).plugins[0]!.mcpSkipped).toEqual([{ name: "s", reason: "mcpDisabled is set" }]);
  });

  test("a root CLAUDE.md is injected for other sources, and for Claude's own only on request", async () => {
    const files = {
      ...installed,
      [`${CLAUDE}/cache/m/a/1.0.0/CLAUDE.md`]: "FROM-CLAUDE",
      ...claudePlugin("home/.agents/plugins/p", "p", { "AGENTS.md": "FROM-OTHER" }),
    };
    expect((await tree.index(files)).instructions.match(/FROM-\w+/g)).toEqual(["FROM-OTHER"]);
    expect((await tree.index({ [USER_CONFIG]: { instructions: true } })).instructions.match(/FROM-\w+/g)).toEqual([
      "FROM-CLAUDE",
      "FROM-OTHER",
    ]);
  });

  test("a data directory that exists stays in use, and no two plugins share one", async () => {
    const agent = { "agents/x.md": "${CLAUDE_PLUGIN_DATA}" };
    const files = {
      ...claudeTree(CLAUDE, { "old@m": agent, "new@m": agent }),
      ...claudePlugin("home/.agents/plugins/1", "a.b", agent),
      ...claudePlugin("home/.agents/plugins/2", "a-b", agent),
      "home/.claude/settings.json": switches({ "old@m": true, "new@m": true }),
    };
    mkdirSync(at("home/.agents/plugins/data/old-m"), { recursive: true });
    const shared = at("home/.agents/plugins/data");
    expect((await tree.index(files)).agents.map(({ prompt }) => prompt)).toEqual([
      `${shared}/a-b-agents`,
      expect.stringMatching(/data\/a-b-agents-\w{8}$/),
      at(`${CLAUDE}/data/new-m`),
      `${shared}/old-m`,
    ]);
  });
});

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
