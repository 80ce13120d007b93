// Names, the prompt budget, the skill cache and the guard list.
import { utimesSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPlugin } from "../../daemon/components/load-plugin.ts";
import { configSchema } from "../../daemon/config/schema.ts";
import { type Offer, planListing } from "../../daemon/index/budget.ts";
import { allocateNames, lookUp } from "../../daemon/index/names.ts";
import { markdown, until } from "../harness/index.ts";
import { claudePlugin, claudeTree, SEED, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const ROOT = "home/.agents/plugins/p";
const names = (items: { name: string }[]) => items.map(({ name }) => name);
const taken = (commands: string[]) => ({ commands, agents: [], skills: [], skillPaths: [], servers: [] });
const EACH = {
  "commands/c.md": "C",
  "agents/a.md": "A",
  "skills/s/SKILL.md": markdown({ name: "s", description: "S" }, "S"),
};

describe("names", () => {
  test("a collision climbs the ladder, and descriptions end in the plugin's id", async () => {
    tree.sandbox.write(claudePlugin(ROOT, "p"));
    const rungs: string[] = [];
    for (let step = 0; step < 4; step++)
      rungs.push((await tree.index({}, { taken: taken([...rungs]) })).commands[1]!.name);
    expect(rungs).toEqual(["c", "p-c", "agents-p-c", expect.stringMatching(/^agents-p-c-[0-9a-f]{8}$/)]);
    expect((await tree.index()).commands[0]).toEqual({ name: "p:c", description: "C [p@agents]" });
  });

  test.each([
    ["both", "p:c c p:s s / p:a / s"],
    ["qualified", "p:c p:s / p:a / p:s"],
    ["short", "c s / a / s"],
  ])("names: %s", async (style, expected) => {
    const { commands, agents, skills } = await tree.index({
      ...claudePlugin(ROOT, "p", EACH),
      [USER_CONFIG]: { names: style },
    });
    expect([commands, agents, skills].map((list) => names(list).join(" ")).join(" / ")).toBe(expected);
  });

  test("two marketplaces may have a plugin of one name", async () => {
    const index = await tree.index(claudeTree("home/.agents/plugins", { "p@one": EACH, "p@two": EACH }));
    expect([names(index.agents), names(index.skills)]).toEqual([
      ["p:a", "a"],
      ["s", "p-s"],
    ]);
  });

  test("hidden drops single components", async () => {
    const index = await tree.index({ ...claudePlugin(ROOT, "p", EACH), [USER_CONFIG]: { hidden: ["p:s", "*:a"] } });
    expect([names(index.commands), index.agents, index.skills]).toEqual([["p:c", "c"], [], []]);
  });

  test("no name is given twice or taken from the user, and each leads back to its component", () => {
    const name = fc.constantFrom("a", "b", "p", "p-a", "m-p-a", "p:a", "q:b");
    const prompt = fc.record({
      name,
      alias: fc.option(name, { nil: undefined }),
      kind: fc.constantFrom("command", "skill"),
      isUserInvocable: fc.boolean(),
      isModelInvocable: fc.boolean(),
    });
    const plugin = fc.record({
      id: fc.constantFrom("p@m", "p@n", "q@m"),
      prompts: fc.uniqueArray(prompt, { selector: (one) => one.name }),
    });
    const inputs = [
      fc.uniqueArray(plugin, { selector: ({ id }) => id }),
      fc.uniqueArray(name),
      fc.constantFrom("both", "short", "qualified"),
    ] as const;
    fc.assert(
      fc.property(...inputs, (plugins, users, style) => {
        const active = plugins.map(({ id, prompts }) => ({
          id,
          plugin: { name: id[0], prompts, agents: prompts, servers: [] },
        }));
        const reserved = {
          commands: new Set(users),
          agents: new Set(users),
          skills: new Set(users),
          servers: new Set<string>(),
          nativeSkills: new Map(),
        };
        const given = allocateNames(active as never, configSchema.parse({ names: style }), reserved);
        const callable = given.prompts.filter(({ component }) => component.isModelInvocable);
        for (const list of [given.prompts.flatMap(({ commands }) => commands), callable.map(({ listed }) => listed)]) {
          expect(new Set([...list, ...users]).size).toBe(list.length + users.length);
        }
        expect(new Set(given.agents.map(({ listed }) => listed)).size).toBe(given.agents.length);
        for (const one of given.prompts) expect(one.commands.length > 0).toBe(one.component.isUserInvocable);
        for (const one of callable) expect(lookUp(given.promptsByForm, one.listed, [])).toEqual([one]);
      }),
      SEED,
    );
  });
});

test("a listing stays within its budget, is whole where it fits, and keeps what is pinned", () => {
  const shape = fc.record({
    count: fc.integer({ min: 1, max: 1500 }),
    length: fc.integer({ min: 1, max: 900 }),
    promptBudget: fc.integer({ min: 8000, max: 60_000 }),
  });
  fc.assert(
    fc.property(shape, ({ count, length, promptBudget }) => {
      const offers = Array.from({ length: count }, (_, at): Offer => {
        const qualified = `plugin-${at >> 2}:item-${at}`;
        const kind = (["skill", "agent", "command"] as const)[at % 3]!;
        return {
          kind,
          pluginId: `plugin-${at >> 2}@m`,
          qualified,
          listed: qualified,
          description: "wörd ".repeat(180).slice(0, length),
          locationLength: () => 80,
        };
      });
      const plan = (budget: number) =>
        planListing(offers, { promptBudget: budget, pinned: ["plugin-0:item-0"] }, "v1", { full: 3000, compact: 3500 });
      const listing = plan(promptBudget);
      expect(listing.bytes).toBeLessThanOrEqual(promptBudget);
      expect(listing.isCompact).toBe(plan(Number.POSITIVE_INFINITY).bytes > promptBudget);
      expect(listing.inHost.get(offers[0]!)).toContain(offers[0]!.description);
    }),
    { ...SEED, numRuns: 40 },
  );
});

describe("the skill cache", () => {
  const renamed = (version: string, body = "Body") => ({
    [`${ROOT}/.claude-plugin/plugin.json`]: { name: "p", version },
    [`${ROOT}/skills/s/SKILL.md`]: markdown({ description: "No name" }, body),
    [`${ROOT}/skills/s/scripts/run.sh`]: "RUN",
    [`${ROOT}/skills/s/.git/HEAD`]: "",
  });

  test("a skill that 1.x reads rightly is used in place", async () => {
    expect((await tree.index(claudePlugin(ROOT, "p", EACH))).skills[0]!.directory).toBe(tree.at(`${ROOT}/skills/s`));
    expect(tree.sandbox.exists("home/.cache")).toBe(false);
  });

  test("a copy has the name and the assets, follows its source, and replaces older versions", async () => {
    tree.sandbox.env.OPENCODE_CLAUDE_BRIDGE_CACHE_ROOT = tree.at("cache");
    expect((await tree.index(renamed("1"))).skills[0]!.directory).toBe(tree.at("cache/agents/p/1/s"));
    expect(["scripts/run.sh", ".git"].map((path) => tree.sandbox.exists(`cache/agents/p/1/s/${path}`))).toEqual([
      true,
      false,
    ]);
    await tree.index(renamed("1", "Edited"));
    expect(tree.sandbox.read("cache/agents/p/1/s/SKILL.md")).toMatch(/name: "s".*Edited/s);

    tree.sandbox.write({ "cache/m/gone/1/s/.ocb-copy": "", "cache/not/ours/at/all/file": "" });
    utimesSync(tree.at("cache/m/gone/1/s/.ocb-copy"), 0, 0);
    await tree.index(renamed("2"));
    expect(
      ["agents/p/1", "agents/p/2/s", "m/gone/1", "not/ours/at/all/file"].map((path) =>
        tree.sandbox.exists(`cache/${path}`),
      ),
    ).toEqual([false, true, false, true]);
    tree.sandbox.remove("cache");
    await tree.index();
    expect(tree.sandbox.exists("cache/agents/p/2/s/SKILL.md")).toBe(true);
  });

  test("where no copy can be written, the catalogue lists the skill", async () => {
    const index = await tree.index({ ...renamed("1"), "home/.cache": "a file" });
    expect(index).toMatchObject({
      skills: [],
      hasUnlistedPrompts: true,
      catalogue: expect.stringContaining("No name"),
    });
  });
});

test("only the file that changed is parsed again", async () => {
  tree.sandbox.write(claudePlugin(ROOT, "p", EACH));
  const load = () => loadPlugin({ root: tree.at(ROOT), name: "p", format: "auto" });
  const first = await until(() => [load()].find(({ inputs }) => inputs.isFresh()));
  expect(load()).toBe(first);
  tree.sandbox.write({ [`${ROOT}/commands/c.md`]: "D" });
  const second = load();
  expect(second.prompts[0]!.firstLine).toBe("D");
  expect(second.agents[0]).toBe(first.agents[0]);
});

test.each([
  ["Bash", "bash shell", false],
  ["Write|MultiEdit", "write apply_patch patch", false],
  ["^(Read|Notebook.*)$", "read", false],
  ["mcp__.*", "", true],
  ["mcp__db__drop", "", true],
])("without a daemon, the matcher %s blocks: %s", async (matcher, tools, others) => {
  const hooks = {
    PreToolUse: [
      {
        matcher,
        hooks: [
          { type: "command", command: "x" },
          { type: "command", command: "y", async: true },
        ],
      },
    ],
  };
  const { plugins } = (await tree.index(claudePlugin(ROOT, "p", { "hooks/hooks.json": { hooks } }))).guards;
  expect(plugins).toMatchObject([{ tools: tools.split(" ").filter(Boolean), others }]);
});

test("what OpenCode cannot do is a diagnostic on the plugin", async () => {
  const hooks = {
    FileChanged: [],
    PreToolUse: [{ hooks: [{ type: "mcp_tool" }] }, { matcher: "(", hooks: [{ type: "command", command: "x" }] }],
  };
  const files = {
    "hooks/hooks.json": { hooks },
    ".mcp.json": { w: { type: "ws", url: "ws://x" } },
    "monitors/monitors.json": [],
  };
  const { diagnostics } = (await tree.status(claudePlugin(ROOT, "p", files))).plugins[0]!;
  expect(diagnostics.map(({ message }) => /"ws"|monitors|FileChanged|MCP tool|matcher/.exec(message)?.[0])).toEqual([
    '"ws"',
    "monitors",
    "FileChanged",
    "MCP tool",
    "matcher",
  ]);
});

test("what would be misread without a word gets a diagnostic", async () => {
  const hooks = { PreToolUse: [{ matcher: "bash", hooks: [{ type: "command", command: "x", timeout: "soon" }] }] };
  const files = {
    "hooks/hooks.json": { hooks },
    "agents/late.md": `\n${markdown({ tools: "Read" }, "A")}`,
    "agents/lower.md": markdown({ tools: "read" }, "A"),
    "agents/pasted.md": "---\nname:\u00a0fine\ntools: Read\n---\nA",
  };
  const { diagnostics, components } = (await tree.status(claudePlugin(ROOT, "p", files))).plugins[0]!;
  expect(diagnostics.map(({ message }) => /line 1|"Read"|"Bash"|"timeout"/.exec(message)?.[0])).toEqual([
    "line 1",
    '"Read"',
    '"Bash"',
    '"timeout"',
  ]);
  expect(names(components.agents)).toContain("p:fine");
});
