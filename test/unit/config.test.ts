// The config's schema and layers.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { configJsonSchema } from "../../daemon/config/schema.ts";
import { PACKAGE_ROOT } from "../harness/index.ts";
import { CLAUDE, claudePlugin, claudeTree, hook, installed, switches, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const { at, status } = tree;

test("the shipped JSON Schema is the config's own", () => {
  expect(JSON.parse(readFileSync(join(PACKAGE_ROOT, "dist/ocb.schema.json"), "utf8"))).toEqual(configJsonSchema());
  expect(configJsonSchema()).toMatchObject({
    additionalProperties: false,
    properties: { promptBudget: { default: 32_000 } },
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
