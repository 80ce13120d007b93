// Two large plugins from npm, unmodified. Their hooks and servers reach for the network, so those stay off.
import { beforeAll, describe, expect, test } from "vitest";
import { call, createHost, OPENCODE_HOSTS, useHost } from "../harness/index.ts";
import { unpacked } from "../harness/npm-package.ts";

const PLUGINS = { "oh-my-claude-sisyphus@5.5.0": "oh-my-claudecode@omc", "ecc-universal@2.0.0": "ecc@ecc" };
const qualified = (names: string[]) => [...new Set(names.filter((name) => name.includes(":")))].sort();

const rig = useHost("claude", async ({ sandbox }) => {
  sandbox.write({
    "home/.claude/settings.json": { disableAllHooks: true },
    "home/.config/opencode/ocb.jsonc": { mcpDisabled: true },
  });
  for (const [spec, id] of Object.entries(PLUGINS)) {
    await sandbox.claude(["plugin", "marketplace", "add", await unpacked(spec)]);
    await sandbox.claude(["plugin", "install", id]);
  }
});

let claude: { commands: string[]; agents: string[]; skills: string[] };
let components: Record<"commands" | "agents" | "skills", { name: string; names: string[] }[]>[];

beforeAll(async () => {
  claude = await rig.host.list();
  components = JSON.parse((await rig.sandbox.ocb(["list", "--json"])).stdout).plugins.map(
    (plugin: any) => plugin.components,
  );
});

test("ocb finds the commands, skills and agents that Claude Code reports", () => {
  const prompts = components.flatMap(({ commands, skills }) => [...commands, ...skills]);
  const typeable = prompts.filter(({ names }) => names.some((name) => name.startsWith("/")));
  expect(typeable.map(({ name }) => name).sort()).toEqual(qualified(claude.commands));
  expect(components.flatMap(({ agents }) => agents.map(({ name }) => name)).sort()).toEqual(qualified(claude.agents));
  expect(prompts.map(({ name }) => name)).toEqual(expect.arrayContaining(qualified(claude.skills)));
  expect([qualified(claude.commands).length > 300, qualified(claude.agents).length]).toEqual([true, 83]);
});

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  test("they are all there, and the model can load their skills", async ({ onTestFinished }) => {
    const host = await createHost(kind, rig.sandbox, rig.model).start();
    onTestFinished(() => host.stop());
    const { commands, agents } = await host.list();
    expect(qualified(agents)).toEqual(qualified(claude.agents));
    expect(commands).toEqual(expect.arrayContaining(qualified(claude.commands)));

    const callable = components
      .flatMap(({ skills }) => skills)
      .filter(({ names }) => names.some((name) => !name.startsWith("/")));
    const sample = callable.filter((_, at) => at % 20 === 0).map(({ name }) => name);
    const { last } = await host.send("go", [{ calls: sample.flatMap((skill) => call("Skill", { skill }).calls!) }]);
    expect(last.toolResults.map((text) => /^<skill_content name="(.*)">\nBase directory/.exec(text)?.[1])).toEqual(
      sample,
    );
  });
});
