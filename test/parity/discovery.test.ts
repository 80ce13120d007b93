// Each case sets up files, asks the real Claude Code which plugins it loads and from where, and expects the same of ocb.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { projectStatus } from "../../daemon/index/status.ts";
import { createHost, type Files, markdown, Sandbox, ScriptedModel } from "../harness/index.ts";

const sandbox = new Sandbox();
let model: ScriptedModel;
const at = (path: string) => join(sandbox.root, path);
const command = { "commands/c.md": "C" };
const switches = (enabledPlugins: object) => ({ enabledPlugins });

const SETTINGS = "home/.claude/settings.json";
const CATALOGUE = "market/.claude-plugin/marketplace.json";
const CHANGEABLE = ["home", "market", "project"];

function edit(path: string, change: (json: any) => void) {
  const json = JSON.parse(sandbox.read(path));
  change(json);
  sandbox.write({ [path]: json });
}

function addEntry(entry: { name: string; [key: string]: unknown }, files: Files) {
  sandbox.write(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`market/${entry.name}/${path}`, text])),
  );
  edit(CATALOGUE, (json) => json.plugins.push({ source: `./${entry.name}`, ...entry }));
  edit(SETTINGS, (json) => Object.assign(json.enabledPlugins, { [`${entry.name}@acme`]: true }));
}

/** ocb looks first, since a session of Claude's rewrites its own files. Returns what both agree on. */
async function loaded(directory = sandbox.project) {
  const on = (await projectStatus(sandbox.context(directory))).plugins.filter(({ enabled }) => enabled);
  const init = await createHost("claude", sandbox, model).init(directory);
  const theirs = init.plugins.filter(({ source }: any) => !source.endsWith("@builtin"));
  const roots = Object.fromEntries(on.map(({ id, root }) => [id, root]));
  expect(roots).toEqual(Object.fromEntries(theirs.map(({ source, path }: any) => [source, path.replace(/\/$/, "")])));
  const names = on
    .flatMap(({ components }) => [...components.commands, ...components.skills].map(({ name }) => name))
    .sort();
  expect(names).toEqual(init.slash_commands.filter((name: string) => name.includes(":")).sort());
  return {
    ids: Object.keys(roots)
      .map((id) => id.replace("@acme", ""))
      .sort(),
    roots,
    names,
  };
}

beforeAll(async () => {
  model = await ScriptedModel.start();
  sandbox.writeMarketplace({ a: command, b: command, c: command });
  const remote = sandbox.addProject("remote", {
    ".claude-plugin/plugin.json": { name: "far", version: "2.0.0" },
    ...command,
  });
  sandbox.git(remote, "add", ".");
  sandbox.git(remote, "commit", "-qm", "far");
  edit(CATALOGUE, (json) => json.plugins.push({ name: "far", source: { source: "url", url: `file://${remote}` } }));
  await sandbox.claude(["plugin", "marketplace", "add", sandbox.marketplace]);
  for (const name of ["a", "far"]) await sandbox.claude(["plugin", "install", `${name}@acme`]);
  for (const name of CHANGEABLE) cpSync(at(name), at(`saved/${name}`), { recursive: true });
});

beforeEach(() => {
  delete sandbox.env.CLAUDE_CONFIG_DIR;
  delete sandbox.env.CLAUDE_CODE_PLUGIN_DIRS;
  for (const name of CHANGEABLE) {
    sandbox.remove(name);
    cpSync(at(`saved/${name}`), at(name), { recursive: true });
  }
});

afterAll(async () => {
  model.stop();
  await sandbox.dispose();
});

test("a folder's plugin loads in place, and any other from the cache", async () => {
  expect((await loaded()).roots).toEqual({
    "a@acme": at("market/a"),
    "far@acme": at("home/.claude/plugins/cache/acme/far/2.0.0"),
  });
});

test("installed without a key is off, and enabled by hand is on", async () => {
  edit(SETTINGS, (json) => Object.assign(json, switches({ "b@acme": true, "far@acme": true })));
  expect((await loaded()).ids).toEqual(["b", "far"]);
});

test("local settings outrank the project's, and those the user's", async () => {
  sandbox.write({
    "project/.claude/settings.json": switches({ "a@acme": false, "b@acme": true, "c@acme": true }),
    "project/.claude/settings.local.json": switches({ "c@acme": false }),
  });
  expect((await loaded()).ids).toEqual(["b", "far"]);
});

test("a list counts as off, and text voids the file's switches", async () => {
  edit(SETTINGS, (json) => Object.assign(json.enabledPlugins, { "a@acme": ["1.0.0"] }));
  sandbox.write({ "project/.claude/settings.json": switches({ "b@acme": true, "c@acme": "yes" }) });
  expect((await loaded()).ids).toEqual(["far"]);
});

test("project and local installs apply in their project alone", async () => {
  await sandbox.claude(["plugin", "install", "b@acme", "--scope", "project"]);
  await sandbox.claude(["plugin", "install", "c@acme", "--scope", "local"]);
  expect((await loaded()).ids).toEqual(["a", "b", "c", "far"]);
  expect((await loaded(at("remote"))).ids).toEqual(["a", "far"]);
});

test("a subdirectory has its own shared settings, and the root's local ones over its own", async () => {
  sandbox.write({
    "project/.claude/settings.json": switches({ "far@acme": false }),
    "project/.claude/settings.local.json": switches({ "b@acme": true }),
    "project/sub/.claude/settings.json": switches({ "a@acme": false }),
    "project/sub/.claude/settings.local.json": switches({ "b@acme": false, "c@acme": true }),
  });
  expect((await loaded(at("project/sub"))).ids).toEqual(["b", "c", "far"]);
});

test("a worktree has the main checkout's local settings and installs", async () => {
  await sandbox.claude(["plugin", "uninstall", "far@acme"]);
  await sandbox.claude(["plugin", "install", "far@acme", "--scope", "local"]);
  sandbox.git(sandbox.project, "worktree", "add", "-q", at("tree"));
  sandbox.write({ "tree/.claude/settings.json": switches({ "a@acme": false }) });
  expect((await loaded(at("tree"))).ids).toEqual(["far"]);
});

test("a plugin whose dependency is off is dropped, and so is what depends on it", async () => {
  const needing = (name: string, ...dependencies: unknown[]) =>
    addEntry({ name }, { ".claude-plugin/plugin.json": { name, dependencies }, ...command });
  needing("met", "a", { name: "far" });
  needing("unmet", "b");
  needing("chained", "unmet");
  edit(SETTINGS, (json) => Object.assign(json.enabledPlugins, { "b@acme": false }));
  expect((await loaded()).ids).toEqual(["a", "far", "met"]);
});

test("a renamed plugin loads under its new name, and a removed one not at all", async () => {
  edit(CATALOGUE, (json) => Object.assign(json, { renames: { old: "b", gone: null } }));
  edit(SETTINGS, (json) => Object.assign(json.enabledPlugins, { "old@acme": true, "gone@acme": true }));
  expect((await loaded()).ids).toEqual(["a", "b", "far"]);
});

test("a plugin that left the catalogue, or whose catalogue is gone, does not load", async () => {
  edit(CATALOGUE, (json) => json.plugins.pop());
  expect((await loaded()).ids).toEqual(["a"]);
  sandbox.remove("market");
  expect((await loaded()).ids).toEqual([]);
});

test("a plugin in the skills folder is on unless it says otherwise, and a marketplace's namesake wins", async () => {
  const inSkills = (name: string, fields = {}) =>
    sandbox.write({
      [`home/.claude/skills/${name}-dir/.claude-plugin/plugin.json`]: { name, ...fields },
      [`home/.claude/skills/${name}-dir/commands/s.md`]: "S",
    });
  inSkills("kept");
  inSkills("shy", { defaultEnabled: false });
  inSkills("a");
  expect((await loaded()).ids).toEqual(["a", "far", "kept@skills-dir"]);
});

test("CLAUDE_CODE_PLUGIN_DIRS loads folders, which outrank their namesakes", async () => {
  sandbox.write({ "inline/.claude-plugin/plugin.json": { name: "a" }, "inline/commands/i.md": "I" });
  sandbox.env.CLAUDE_CODE_PLUGIN_DIRS = at("inline");
  expect((await loaded()).ids).toEqual(["a@inline", "far"]);
});

test("CLAUDE_CONFIG_DIR replaces the home's folder", async () => {
  sandbox.env.CLAUDE_CONFIG_DIR = at("elsewhere");
  await sandbox.claude(["plugin", "marketplace", "add", sandbox.marketplace]);
  await sandbox.claude(["plugin", "install", "c@acme"]);
  expect((await loaded()).ids).toEqual(["c"]);
});

test("a marketplace entry is a manifest, adds to one, or clashes with one", async () => {
  const skill = markdown({ description: "S" }, "S");
  const extra = { ...command, "extra/e.md": "E" };
  addEntry({ name: "bare", commands: ["./extra/e.md"], strict: false }, extra);
  addEntry(
    { name: "added", commands: ["./extra/e.md"] },
    { ...extra, ".claude-plugin/plugin.json": { name: "added" } },
  );
  addEntry(
    { name: "clash", commands: ["./extra/e.md"], strict: false },
    { ...extra, ".claude-plugin/plugin.json": { name: "clash" } },
  );
  sandbox.write({ "market/skills/picked/SKILL.md": skill, "market/skills/left/SKILL.md": skill });
  addEntry({ name: "picker", source: "./", skills: ["./skills/picked"], strict: false }, {});
  expect((await loaded()).names).toEqual(["a:c", "added:c", "added:e", "bare:c", "bare:e", "far:c", "picker:picked"]);
});

test("metadata.pluginRoot resolves a bare source", async () => {
  sandbox.write({ "market/nest/rooted/commands/c.md": "C" });
  edit(CATALOGUE, (json) => Object.assign(json, { metadata: { pluginRoot: "./nest" } }));
  addEntry({ name: "rooted", source: "rooted" }, {});
  expect((await loaded()).roots["rooted@acme"]).toBe(at("market/nest/rooted"));
});

test("some faults cost the whole plugin, and others only their part", async () => {
  const withManifest = (name: string, manifest: string | object) =>
    addEntry(
      { name },
      {
        ...command,
        "agents/x.md": "X",
        ".claude-plugin/plugin.json": typeof manifest === "string" ? manifest : { name, ...manifest },
      },
    );
  withManifest("bad-json", "{");
  withManifest("bare-path", { commands: "commands" });
  withManifest("agent-folder", { agents: "./agents" });
  withManifest("missing-path", { skills: "./nowhere" });
  withManifest("odd-fields", { author: "someone", unknown: 1 });
  withManifest("with-bom", '\uFEFF{"name": "with-bom"}');
  addEntry({ name: "bad-parts" }, { ...command, "hooks/hooks.json": "{", ".mcp.json": "[", ".lsp.json": "x" });
  expect((await loaded()).ids).toEqual(["a", "bad-parts", "far", "missing-path", "odd-fields", "with-bom"]);
});

test("names come from paths", async () => {
  const files = [
    "commands/x/y/z.md",
    "commands/README.md",
    "commands/.dot.md",
    "commands/s/SKILL.md",
    "commands/s/sibling.md",
    "commands/same.md",
  ];
  const skills = [
    "skills/one/SKILL.md",
    "skills/one/inner/SKILL.md",
    "skills/group/two/SKILL.md",
    "skills/same/SKILL.md",
    "SKILL.md",
  ];
  addEntry({ name: "n" }, Object.fromEntries([...files, ...skills, "commands/no.txt"].map((path) => [path, "Text"])));
  expect((await loaded()).names.filter((name) => name.startsWith("n:"))).toEqual([
    "n:.dot",
    "n:README",
    "n:one",
    "n:s",
    "n:same",
    "n:x:y:z",
  ]);
});

test("a skill that the manifest lists is named by its frontmatter, unless the default folder has it too", async () => {
  const skill = (name: string) => markdown({ name, description: "S" }, "S");
  const manifest = { name: "n", skills: ["./skills/listed/", "./other/folder"] };
  const files = {
    "skills/listed/SKILL.md": skill("one"),
    "other/folder/SKILL.md": skill("two"),
    "commands/skill.md": "S",
    "commands/beside.md": "B",
  };
  addEntry({ name: "n" }, { ".claude-plugin/plugin.json": manifest, ...files });
  expect((await loaded()).names.filter((name) => name.startsWith("n:"))).toEqual(["n:commands", "n:listed", "n:two"]);
});
