// Agent Plugins 1.0.0: what loads, and what each fault costs.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, markdown } from "../harness/index.ts";
import { USER_CONFIG, under, useTree } from "./tree.ts";

const tree = useTree();
const ROOT = "home/.agents/plugins/p";
const BASE = "https://agent-plugins.org/schemas/1.0.0";
const EXTENSION = "com.harnesstap.opencode";

const manifest = (fields: object = {}) => ({
  "plugin.json": { $schema: `${BASE}/plugin.schema.json`, name: "p", ...fields },
});
const skill = (name: string, fields: object = {}) => ({
  [`skills/${name}/SKILL.md`]: markdown({ name, description: "D", ...fields }, "Body"),
});
const mcp = (mcpServers: object, fields: object = {}) => ({
  "mcp.json": { $schema: `${BASE}/mcp.schema.json`, mcpServers, ...fields },
});
const stdio = (fields: object = {}) => ({ type: "stdio", command: "node", ...fields });
const http = (url: string, fields: object = {}) => ({ type: "streamable-http", url, ...fields });
const WHOLE = { ...manifest(), ...skill("good"), ...mcp({ fine: stdio() }) };

/** What loaded, and how many losses were reported. `links` maps paths in the plugin to paths in the sandbox. */
async function load(files: Files, links: Record<string, string> = {}) {
  tree.sandbox.write({ ...under(ROOT, files), ...under("outside", WHOLE) });
  for (const [path, target] of Object.entries(links)) {
    tree.sandbox.remove(`${ROOT}/${path}`);
    mkdirSync(dirname(tree.at(`${ROOT}/${path}`)), { recursive: true });
    symlinkSync(tree.at(target), tree.at(`${ROOT}/${path}`));
  }
  const [plugin] = (await tree.status()).plugins;
  const names = Object.values(plugin!.components).flatMap((components) => components.map(({ name }) => name));
  return {
    loaded: plugin!.enabled ? names.join(" ") : "nothing",
    reports: plugin!.diagnostics.length,
    plugin: plugin!,
  };
}

describe("the manifest", () => {
  test.each<[string, object]>([
    ["a name with capitals", { name: "P" }],
    ["a name with two hyphens", { name: "a--b" }],
    ["a name that ends in a dot", { name: "a." }],
    ["a name that is too long", { name: "a".repeat(65) }],
    ["no name", { name: undefined }],
    ["a version that is no text", { version: 1 }],
    ["an extra author key", { author: { name: "A", handle: "a" } }],
    ["keywords that are no list", { keywords: "a" }],
    ["another schema", { $schema: "https://agent-plugins.org/other.json" }],
  ])("with %s costs the plugin", async (_, fields) => {
    expect(await load({ ...WHOLE, ...manifest(fields) })).toMatchObject({ loaded: "nothing", reports: 1 });
  });

  test("of a later version is rejected by that version's name", async () => {
    const { plugin } = await load(manifest({ $schema: "https://agent-plugins.org/schemas/1.1.0/plugin.schema.json" }));
    expect(plugin.reason).toContain("1.1.0");
  });

  test("that is broken or escapes costs the plugin", async () => {
    expect((await load({ ...WHOLE, "plugin.json": `{"$schema": "${BASE}/plugin.schema.json",,` })).loaded).toBe(
      "nothing",
    );
    expect((await load(WHOLE, { "plugin.json": "outside/plugin.json" })).loaded).toBe("nothing");
  });

  test("reports and ignores an unknown key and a wrong `extensions`, and checks only types", async () => {
    const fields = { skills: "./x", extensions: [], version: "not semver", homepage: "no url" };
    expect(await load({ ...WHOLE, ...manifest(fields) })).toMatchObject({ loaded: "p:good p:fine", reports: 2 });
  });

  test("alone is no fault", async () => {
    expect(await load(manifest({ extensions: { "com.other.client": 7 } }))).toMatchObject({ loaded: "", reports: 0 });
  });
});

describe("skills", () => {
  test.each<[string, Files]>([
    ["another name than its folder's", skill("bad", { name: "other" })],
    ["capitals", skill("Bad")],
    ["no description", skill("bad", { description: "" })],
    ["a description that is too long", skill("bad", { description: "d".repeat(1025) })],
    ["no frontmatter", { "skills/bad/SKILL.md": "Body" }],
    ["a folder as its file", { "skills/bad/SKILL.md/x": "" }],
  ])("one with %s costs that skill", async (_, files) => {
    expect(await load({ ...WHOLE, ...files })).toMatchObject({ loaded: "p:good p:fine", reports: 1 });
  });

  test("an unknown key is reported and loads, and nested or miscased files are no skills", async () => {
    const files = {
      ...skill("extra", { color: "red" }),
      "skills/good/inner/SKILL.md": "x",
      "skills/low/skill.md": "x",
      "SKILL.md": "x",
    };
    expect(await load({ ...WHOLE, ...files })).toMatchObject({ loaded: "p:extra p:good p:fine", reports: 1 });
  });

  test("one that escapes costs that skill, and a link that stays inside is fine", async () => {
    const files = { ...WHOLE, "stored/SKILL.md": markdown({ name: "inner", description: "D" }, "B") };
    const links = { "skills/good": "outside/skills/good", "skills/inner": `${ROOT}/stored` };
    expect(await load(files, links)).toMatchObject({ loaded: "p:inner p:fine", reports: 1 });
  });

  test("a skills folder that escapes costs all skills", async () => {
    expect(await load(WHOLE, { skills: "outside/skills" })).toMatchObject({ loaded: "p:fine", reports: 1 });
  });

  test("a file in place of the folder costs all skills", async () => {
    expect(await load({ ...manifest(), ...mcp({ fine: stdio() }), skills: "" })).toMatchObject({
      loaded: "p:fine",
      reports: 1,
    });
  });
});

describe("mcp.json", () => {
  test.each<[string, Files]>([
    ["bad JSON", { "mcp.json": "{" }],
    ["an extra key", mcp({ fine: stdio() }, { extra: 1 })],
    ["another version", mcp({ fine: stdio() }, { $schema: "https://agent-plugins.org/schemas/1.1.0/mcp.schema.json" })],
    ["no servers object", mcp([])],
    ["a folder in its place", { "mcp.json/x": "" }],
  ])("with %s costs the plugin's servers", async (_, files) => {
    expect(await load({ ...manifest(), ...skill("good"), ...files })).toMatchObject({ loaded: "p:good", reports: 1 });
  });

  test("that escapes costs the plugin's servers", async () => {
    expect(await load(WHOLE, { "mcp.json": "outside/mcp.json" })).toMatchObject({ loaded: "p:good", reports: 1 });
  });

  test("each invalid, escaping or unsupported server costs itself alone", async () => {
    const urls = [
      "http://example.com",
      "http://127.1",
      "http://localhost.example.com",
      "https://u:p@example.com",
      "https://example.com/#",
      "ftp://example.com",
      "/relative",
    ];
    const bad = [
      ...[
        { command: "node" },
        { type: "stdio" },
        { type: "http", url: "https://example.com" },
        { type: "sse", url: "https://example.com" },
        7,
      ],
      ...[
        { extra: 1 },
        { url: "https://example.com" },
        { args: [1] },
        { env: { PLUGIN_ROOT: "x" } },
        { env: { PLUGIN_DATA: "x" } },
      ].map(stdio),
      ...["", "/bin/sh", "bin/tool", "../tool", "./../tool", "./leak", "${PLUGIN_ROOT}/tool"].map((command) =>
        stdio({ command }),
      ),
      ...[".", "/tmp", "sub", "./..", "${PLUGIN_ROOT}x", "${PLUGIN_ROOT}/..", "${PLUGIN_DATA}/../other", "./away"].map(
        (cwd) => stdio({ cwd }),
      ),
      ...urls.map((url) => http(url)),
      ...[{ "a b": "x" }, { a: "x\ny" }, { A: "1", a: "2" }].map((headers) => http("https://example.com", { headers })),
    ];
    const good = {
      a: stdio({ command: "my tool" }),
      b: http("http://localhost:1"),
      c: http("http://[::1]/x"),
      d: http("http://127.0.0.2"),
    };
    const { plugin } = await load(
      { ...manifest(), ...mcp({ ...bad, ...good }) },
      { leak: "outside/mcp.json", away: "outside" },
    );
    expect((await tree.index()).servers.map(({ name }) => name)).toEqual(["p:a", "p:b", "p:c", "p:d"]);
    expect(plugin.mcpSkipped).toHaveLength(bad.length);
  });

  test("two variables expand, once, and only in arguments, env values and cwd", async () => {
    const root = tree.at("$& ${PLUGIN_DATA}");
    const data = tree.at("home/.agents/plugins/data/p-local");
    const servers = {
      local: stdio({
        command: "./bin/a b",
        args: ["${PLUGIN_ROOT}|${PLUGIN_ROOT}", "", "${HOME}", "$PLUGIN_ROOT"],
        env: { A: "${PLUGIN_DATA}/a" },
        cwd: "${PLUGIN_DATA}/work",
      }),
      plain: stdio(),
      remote: http("https://example.com/${PLUGIN_ROOT}", { headers: { h: "${PLUGIN_DATA}" } }),
    };
    const index = await tree.index({
      ...under(root, { ...manifest(), ...mcp(servers) }),
      [USER_CONFIG]: { extraPluginDirs: { "p@local": root } },
    });
    expect(index.servers).toMatchObject([
      {
        command: [`${root}/bin/a b`, `${root}|${root}`, "", "${HOME}", "$PLUGIN_ROOT"],
        environment: { A: `${data}/a`, PLUGIN_ROOT: root, PLUGIN_DATA: data },
        cwd: `${data}/work`,
      },
      { cwd: root },
      { url: "https://example.com/${PLUGIN_ROOT}", headers: { h: "${PLUGIN_DATA}" } },
    ]);
    expect(tree.sandbox.exists(`${data}/work`)).toBe(true);
  });
});

describe("the OpenCode extension", () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "true" }] }] };

  test("loads from its folder, while a root AGENTS.md does not", async () => {
    const files = {
      "commands/hello.md": "H",
      "agents/helper.md": "A",
      "hooks/hooks.json": { hooks },
      "instructions.md": "OURS",
    };
    expect(
      (
        await load({
          ...manifest(),
          ...under(EXTENSION, files),
          "AGENTS.md": "ROOT",
          "commands/no.md": "N",
          "bin/tool": "",
        })
      ).loaded,
    ).toBe("p:hello p:helper p:Stop:1");
    expect(await tree.index()).toMatchObject({
      instructions: expect.stringMatching(/^[^\n]*\nOURS$/),
      binDirectories: [],
    });
  });

  test("loads inline and by path", async () => {
    const inline = {
      commands: [{ hi: { content: "H" } }, "./more"],
      agents: { helper: { description: "D", prompt: "A" } },
      hooks,
      instructions: "INLINE",
    };
    expect((await load({ ...manifest({ extensions: { [EXTENSION]: inline } }), "more/bye.md": "B" })).loaded).toBe(
      "p:hi p:bye p:helper p:Stop:1",
    );
    expect((await tree.index()).instructions).toContain("INLINE");
  });

  test("loses each file that escapes", async () => {
    const links = {
      [`${EXTENSION}/commands/leak.md`]: "outside/skills/good/SKILL.md",
      [`${EXTENSION}/instructions.md`]: "outside/mcp.json",
    };
    expect(await load({ ...manifest(), [`${EXTENSION}/commands/ok.md`]: "OK" }, links)).toMatchObject({
      loaded: "p:ok",
      reports: 2,
    });
    expect((await tree.index()).instructions).toBe("");
  });
});

describe("a plugin with both manifests", () => {
  const dual = {
    ...WHOLE,
    ...manifest({ name: "other" }),
    ...mcp({ fine: stdio(), both: stdio() }),
    ".claude-plugin/plugin.json": { name: "p" },
    ".mcp.json": { both: { command: "claudes" } },
    "commands/c.md": "C",
  };

  test("is Claude's, with the standard's other servers added", async () => {
    expect(await load(dual)).toMatchObject({
      loaded: "p:c p:good p:both p:fine",
      reports: 1,
      plugin: { format: "claude", dualManifest: true },
    });
    expect((await tree.index()).servers[0]).toMatchObject({ command: ["claudes"] });
  });

  test("is the standard's alone from an agent-plugins source", async () => {
    tree.sandbox.write({ [USER_CONFIG]: { sources: [{ path: "~/.agents/plugins", format: "agent-plugins" }] } });
    expect((await load(dual)).loaded).toBe("other:good other:fine other:both");
  });

  test("falls back to Claude's when the other is invalid", async () => {
    expect(await load({ ...dual, ...manifest({ name: "NO" }) })).toMatchObject({
      loaded: "p:c p:good p:both",
      reports: 1,
    });
  });
});
