import { chmodSync, lstatSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { markdown, PACKAGE_ROOT } from "../harness/index.ts";
import { claudePlugin, claudeTree, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const { at } = tree;
const ocb = (...args: string[]) => tree.sandbox.ocb(args);
const json = async (...args: string[]) => JSON.parse((await ocb(...args, "--json")).stdout);
const read = (path: string) => tree.sandbox.read(path);

const OPENCODE = "home/.config/opencode/opencode.jsonc";
const installed = {
  ...claudeTree("home/.claude/plugins", {
    "code-tools@acme": {
      "commands/audit.md": markdown({ description: '"Audits \\e[31m"' }, "A"),
      "agents/reviewer.md": markdown({ model: "opus" }, "R"),
      ".mcp.json": { s: { command: "no-such-program", env: { KEY: "s3cret" } }, bad: {} },
    },
    "other@acme": {},
  }),
  "home/.claude/settings.json": { enabledPlugins: { "code-tools@acme": true } },
};

describe("setup", () => {
  const original = '{\n  // Mine.\n  "plugin": [\n    "someone-elses" // Keep.\n  ],\n  "theme": "x"\n}\n';

  test("adds ocb, keeps the rest, can be repeated, and can be undone", async () => {
    tree.sandbox.write({ ...installed, [OPENCODE]: original });
    const { stdout, exitCode } = await ocb("setup");
    expect(exitCode).toBe(0);
    expect(stdout).toContain("Found 1 plugin: 1 command, 1 agent");
    expect(stdout).toContain("1 agent will inherit the session's model");
    const added = read(OPENCODE);
    for (const kept of ["// Mine.", "// Keep.", '"someone-elses"', JSON.stringify(PACKAGE_ROOT)])
      expect(added).toContain(kept);
    expect(JSON.parse(read("home/.config/opencode/tui.json"))).toEqual({ plugin: [PACKAGE_ROOT] });
    expect(readlinkSync(at("home/.local/bin/ocb"))).toBe(join(PACKAGE_ROOT, "dist/ocb.js"));
    expect((await tree.sandbox.run(at("home/.local/bin/ocb-daemon"), ["status"])).exitCode).toBe(0);

    await ocb("setup");
    expect(read(OPENCODE)).toBe(added);
    await ocb("setup", "--undo");
    expect(read(OPENCODE)).toBe(original);
    expect(tree.sandbox.exists("home/.local/bin/ocb")).toBe(false);
    expect((await tree.sandbox.daemon(["status"])).exitCode).toBe(1);
  });

  test("a dry run changes nothing, and with no plugins names a next step that works", async () => {
    const { stdout } = await ocb("setup", "--dry-run");
    expect(tree.sandbox.exists("home/.config") || tree.sandbox.exists("home/.local")).toBe(false);
    await ocb(.../ocb (install-local .*)/.exec(stdout)![1]!.split(" "));
    expect((await json("list")).plugins).toMatchObject([{ id: "hello@local", enabled: true, diagnostics: [] }]);
  });

  test("joins the list that is in force, and leaves a foreign `ocb` alone", async () => {
    tree.sandbox.write({
      [OPENCODE]: "{}",
      "home/.config/opencode/opencode.json": { plugin: ["x"] },
      "home/.local/bin/ocb": "theirs",
    });
    await ocb("setup");
    expect([read(OPENCODE), read("home/.local/bin/ocb")]).toEqual(["{}", "theirs"]);
    expect(JSON.parse(read("home/.config/opencode/opencode.json")).plugin).toEqual(["x", PACKAGE_ROOT]);
  });

  test("refuses a config that does not parse", async () => {
    tree.sandbox.write({ [OPENCODE]: '{"plugin": [' });
    expect(await ocb("setup")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`${at(OPENCODE)}: Is not valid JSON`),
    });
    expect(read(OPENCODE)).toBe('{"plugin": [');
  });
});

describe("list and show", () => {
  test("list is the same with a daemon, without one, and over HTTP, and shows no secret", async () => {
    tree.sandbox.write(installed);
    const alone = await json("list");
    expect(alone.plugins[0]).toMatchObject({
      ...{
        id: "code-tools@acme",
        enabled: true,
        reason: null,
        source: "user",
        sourceFile: at("home/.claude/settings.json"),
        format: "claude",
      },
      ...{
        sourcePath: at("home/.claude/plugins"),
        sourceLabel: "claude",
        sourceFormat: "claude",
        dualManifest: false,
        resolvedVia: "installPath",
      },
      components: { commands: [{ name: "code-tools:audit" }], mcp: [{ name: "code-tools:s" }] },
      mcpSkipped: [{ name: "bad" }],
    });
    expect(JSON.stringify(alone)).not.toContain("s3cret");
    const { socket } = await tree.sandbox.client().call("health", {});
    expect(await json("list")).toEqual(alone);
    const url = `http://localhost/plugins?directory=${encodeURIComponent(tree.sandbox.project)}`;
    expect(JSON.parse((await tree.sandbox.run("curl", ["-s", "--unix-socket", socket, url])).stdout)).toEqual(alone);
  });

  test("tables are aligned, and carry no escape sequence into a pipe", async () => {
    tree.sandbox.write(installed);
    const [head, first, second] = (await ocb("list")).stdout.split("\n") as [string, string, string];
    expect([first.indexOf(" on "), second.indexOf(" off ")]).toEqual(Array(2).fill(head.indexOf(" STATE")));
    const { stdout } = await ocb("show", "code-tools");
    expect(stdout).toMatch(/code-tools:audit +\/code-tools:audit \/audit/);
    expect(stdout).toContain('.mcp.json: MCP server "bad" is skipped');
    expect(stdout).not.toContain("\u001b");
  });

  test("strict fails the list, a mistyped id gets the nearest, and the debug variable explains", async () => {
    tree.sandbox.write({ ...installed, [USER_CONFIG]: { strict: true }, "home/.agents/plugins.json": "{" });
    expect(await ocb("list")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("plugins.json") });
    expect(await ocb("show", "code-tols@acme")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("Did you mean code-tools@acme"),
    });
    const { stderr } = await tree.sandbox.ocb(["list"], { env: { OPENCODE_AGENT_PLUGIN_SUPPORT_DEBUG: "1" } });
    expect(stderr).toMatch(/other@acme from .*installPath/);
  });

  test("sources says which file decides each switch", async () => {
    tree.sandbox.write({ ...installed, "project/.agents/plugins.json": { enabledPlugins: { "other@acme": true } } });
    const { files, sources, enabledPlugins } = await json("config");
    expect(files).toContainEqual({ file: at(USER_CONFIG), scope: "user", exists: false });
    expect(sources).toMatchObject([
      { label: "claude", origin: "default" },
      { label: "agents", format: "auto" },
    ]);
    expect(enabledPlugins[1]).toEqual({
      id: "other@acme",
      enabled: true,
      source: "project",
      sourceFile: at("project/.agents/plugins.json"),
    });
  });
});

describe("enable and disable", () => {
  test("write the highest existing file of their scope, keeping its comments, mode, BOM and link", async () => {
    tree.sandbox.write({
      ...installed,
      "dotfiles/support.json": '\uFEFF{\r\n\t// Note.\r\n\t"sources": ["~/.claude/plugins"],\r\n}\r\n',
      "home/.agents/plugins.json": {},
    });
    chmodSync(at("dotfiles/support.json"), 0o640);
    symlinkSync(at("dotfiles/support.json"), at("home/.agents/agent-plugin-support.json"));
    const settings = read("home/.claude/settings.json");
    await ocb("disable", "code-tools@acme");
    expect(read("dotfiles/support.json")).toMatch(/^\uFEFF\{\r\n\t\/\/ Note.\r\n.*\t\t"code-tools@acme": false\r\n/s);
    expect(statSync(at("dotfiles/support.json")).mode & 0o777).toBe(0o640);
    expect(lstatSync(at("home/.agents/agent-plugin-support.json")).isSymbolicLink()).toBe(true);
    await ocb("enable", "code-tools", "--project");
    expect(JSON.parse(read("project/.agents/ocb.jsonc"))).toEqual({ enabledPlugins: { "code-tools@acme": true } });
    expect(read("home/.claude/settings.json")).toBe(settings);
  });

  test("fail, naming the file, when a higher layer overrides them or the file does not parse", async () => {
    tree.sandbox.write({
      ...installed,
      "project/.agents/ocb.jsonc": { enabledPlugins: { "other@acme": false } },
      [USER_CONFIG]: "{oops",
    });
    expect(await ocb("enable", "other")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(at("project/.agents/ocb.jsonc")),
    });
    expect(await ocb("disable", "code-tools")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(at(USER_CONFIG)),
    });
    expect(read(USER_CONFIG)).toBe("{oops");
  });

  test("all land when they run at once", async () => {
    const ids = ["a", "b", "c", "d", "e"].map((name) => `${name}@m`);
    tree.sandbox.write(claudeTree("home/.claude/plugins", Object.fromEntries(ids.map((id) => [id, {}]))));
    await Promise.all(ids.map((id) => ocb("enable", id)));
    expect(await tree.on()).toEqual(ids);
  });
});

describe("install-local and marketplace-add", () => {
  test("install-local registers a folder, and notes when its registry is no source", async () => {
    tree.sandbox.write(claudePlugin("project/my plugin", "mine"));
    await ocb("install-local", "./my plugin");
    expect((await tree.status()).plugins).toMatchObject([
      { id: "mine@local", enabled: true, root: at("project/my plugin") },
    ]);
    tree.sandbox.write({ [USER_CONFIG]: { sources: [] } });
    expect((await ocb("install-local", "./my plugin", "named@local")).stdout).toContain("not one of your sources");
    expect((await ocb("install-local", "./absent")).exitCode).toBe(1);
  });

  test("install-local writes through a link into Claude's tree only when told to", async () => {
    tree.sandbox.write({ ...installed, ...claudePlugin("project/p", "mine"), "home/.agents/.keep": "" });
    symlinkSync(at("home/.claude/plugins"), at("home/.agents/plugins"));
    const ids = () => Object.keys(JSON.parse(read("home/.claude/plugins/installed_plugins.json")).plugins);
    expect(await ocb("install-local", "p")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("--write-claude-registry"),
    });
    expect(ids()).toHaveLength(2);
    await ocb("install-local", "p", "--write-claude-registry");
    expect(ids()).toEqual(["code-tools@acme", "other@acme", "mine@local"]);
  });

  test("marketplace-add records a repository or a folder, whose plugins can then be enabled", async () => {
    tree.sandbox.writeMarketplace({ offered: { "commands/c.md": "C" } });
    await ocb("marketplace-add", "far", "github:org/repo");
    await ocb("marketplace-add", "near", "../market");
    expect(JSON.parse(read("home/.agents/plugins.json")).extraKnownMarketplaces).toEqual({
      far: { source: { source: "github", repo: "org/repo" } },
      near: { source: { source: "directory", path: at("market") } },
    });
    await ocb("enable", "offered@near");
    expect(await tree.on()).toEqual(["offered@near"]);
  });
});

describe("doctor", () => {
  test("finds each fault with its fix, and fails", async () => {
    tree.sandbox.write({
      ...installed,
      "bin/opencode": "#!/bin/sh\necho 1.15.13",
      "home/.claude/settings.json": { ...installed["home/.claude/settings.json"], hooks: { Stop: [] } },
      [OPENCODE]: { plugin: ["@koriit/opencode-claude-bridge", "code-tools@git+https://example.com/x.git"] },
      "project/.agents/ocb.jsonc": { sources: ["."] },
    });
    const { stdout, exitCode } = await tree.sandbox.ocb(["doctor", "--json"], { env: { PATH: at("bin") } });
    const problems = JSON.parse(stdout).findings.filter(({ level }: any) => level !== "ok");
    expect(problems.map(({ level, check }: any) => `${level} ${check}`)).toEqual([
      ...["warning daemon", "fault shim", "warning tui", "fault opencode", "warning trust"],
      ...["warning standalone", "fault programs", "fault doubles", "fault doubles"],
    ]);
    expect([exitCode, problems.every(({ fix }: any) => fix)]).toEqual([1, true]);
  });

  test("passes after setup", async () => {
    await ocb("setup");
    expect((await ocb("doctor")).exitCode).toBe(0);
  });
});
