// What ocb adds to a model request, measured on the request itself.
import { describe, expect, test } from "vitest";
import { installGenerated } from "../harness/generated-home.ts";
import { call, markdown, OPENCODE_HOSTS, type Turn, useHost } from "../harness/index.ts";

const size = ({ requests }: Turn) => Buffer.byteLength(JSON.stringify(requests[0]!.body));

describe.each(OPENCODE_HOSTS)("with 300 plugins on %s", (kind) => {
  const rig = useHost(kind, ({ sandbox }) => {
    installGenerated(sandbox, 300);
    sandbox.write({
      "market/plugin-7/skills/espresso/SKILL.md": markdown(
        { name: "espresso", description: "Calibrates coffee grinders." },
        "ESPRESSO-BODY",
      ),
      "market/plugin-8/agents/apiarist.md": markdown(
        { description: "Inspects beehives for mites." },
        "APIARIST-PROMPT",
      ),
      "market/plugin-9/skills/favourite/SKILL.md": markdown(
        { name: "favourite", description: `${"Long. ".repeat(60)}PINNED-END` },
        "F",
      ),
      "home/.config/opencode/ocb.jsonc": { pinned: ["plugin-9:favourite"] },
    });
  });

  test("the request grows by no more than the budget, the same way at every turn", async () => {
    // The same length of path, since the host names it in the request.
    const directory = rig.sandbox.addProject("without", {
      "opencode.json": {},
      ".claude/settings.json": {
        enabledPlugins: Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`plugin-${at}@acme`, false])),
      },
    });
    const bare = await rig.host.send("go", [], { directory });
    const ownTools = bare.requests[0]!.body.tools.filter((tool: any) => tool.function.name.startsWith("session-"));
    const session = await rig.host.session();
    const [first, second] = [await session.send("go"), await session.send("again")];
    const added = size(first) - size(bare) + JSON.stringify(ownTools).length;
    expect(added).toBeLessThanOrEqual(32_000);
    expect(added).toBeGreaterThan(6000);
    expect([second.last.system, second.requests[0]!.body.tools]).toEqual([
      first.last.system,
      first.requests[0]!.body.tools,
    ]);
    expect(first.last.system).toContain("PINNED-END");
    expect(bare.last.tools).not.toContain("plugin-search");
  });

  test("what is not listed is found by what it does, and called by name or typed", async () => {
    const { requests, last } = await rig.host.send("go", [
      call("plugin-search", { query: "calibrating my grinder" }),
      call("plugin-search", { query: "check a beehive" }),
      call("Skill", { skill: "espresso" }),
      call("Agent", { subagent_type: "plugin-8:apiarist", prompt: "p" }),
    ]);
    expect(JSON.stringify(requests[0]!.body)).not.toMatch(/grinders|beehives/);
    expect(last.toolResults[0]).toMatch(/^- skill espresso: Calibrates/);
    expect(last.toolResults[1]).toMatch(/^- agent plugin-8:apiarist: Inspects/);
    expect(last.toolResults[2]).toContain("ESPRESSO-BODY");
    expect(requests[4]!.system).toContain("APIARIST-PROMPT");
    expect(JSON.stringify(requests[3]!.body.messages)).not.toContain("plugin-skill");
    expect((await rig.host.send("/espresso")).last.conversation).toContain("ESPRESSO-BODY");
  });
});
