// Sources and enablement.
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../harness/index.ts";
import { CLAUDE, claudePlugin, installed, SUPPORT, standard, switches, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const { at, on, status } = tree;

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
