// How plugins' components live beside the user's own in OpenCode.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, describe, expect, test } from "vitest";
import { answer } from "../fixtures/mcp-server.mjs";
import { call, markdown, OPENCODE_HOSTS, PACKAGE_ROOT, useHost } from "../harness/index.ts";
import { MCP_SERVER } from "../parity/hook-rig.ts";

const skill = (name: string, body: string) => markdown({ name, description: `About ${name}` }, body);
const LSP_SERVER = join(PACKAGE_ROOT, "test/fixtures/lsp-server.mjs");
const STANDARD = "https://agent-plugins.org/schemas/1.0.0";

/** `/http` speaks streamable HTTP, `/sse` the legacy transport, and `/locked` wants a login. */
function createRemoteServer() {
  const headers: unknown[] = [];
  let stream: ServerResponse | undefined;
  const server = createServer(async (request, response) => {
    if (request.url === "/sse" && request.method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.url === "/locked") return response.writeHead(401).end();
    if (request.method !== "POST" || !["/http", "/messages"].includes(request.url!))
      return response.writeHead(404).end();
    headers.push(request.headers["x-token"]);
    const reply = answer(await json(request));
    if (reply && request.url === "/http")
      return response.writeHead(200, { "content-type": "application/json" }).end(reply);
    if (reply) stream?.write(`event: message\ndata: ${reply}\n\n`);
    response.writeHead(202).end();
  });
  return { server, headers };
}

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const remote = createRemoteServer();
  afterAll(() => void remote.server.close().closeAllConnections());

  const rig = useHost(kind, async ({ sandbox, model }) => {
    await once(remote.server.listen(0, "127.0.0.1"), "listening");
    const base = `http://127.0.0.1:${(remote.server.address() as any).port}`;
    sandbox.env.DEMO_TOKEN = "s3cret";
    await sandbox.install({
      demo: {
        ".claude-plugin/plugin.json": {
          name: "demo",
          userConfig: { token: { type: "string", title: "T", description: "T", sensitive: true } },
          lspServers: {
            toy: { command: "node", args: [LSP_SERVER, "TOY-ERROR ${LANG}"], extensionToLanguage: { ".toy": "toy" } },
          },
        },
        ".mcp.json": {
          web: { type: "http", url: `${base}/http`, headers: { "x-token": "${user_config.token}" } },
          old: { type: "sse", url: `${base}/sse` },
          locked: { type: "http", url: `${base}/locked` },
          untyped: { url: `${base}/http` },
        },
        "commands/audit.md": markdown({ description: "Audits" }, "PLUGIN-AUDIT"),
        "commands/review.md": "PLUGIN-REVIEW",
        "commands/new.md": "PLUGIN-NEW",
        "commands/free.md": "PLUGIN-FREE token=${user_config.token}. Use the Task tool, then TodoWrite.",
        "commands/quick.md": markdown({ model: "haiku" }, "QUICK"),
        "commands/quote.md": markdown({ description: "Quotes" }, "!`printf '<%s>' $ARGUMENTS` @secret.txt"),
        "skills/notes/SKILL.md": skill("notes", "PLUGIN-NOTES"),
        "skills/notes/asset.txt": "ASSET",
        "skills/notes/examples/SKILL.md": skill("nested-example", "NESTED"),
        "skills/gated/SKILL.md": markdown(
          { name: "gated", description: "G", "allowed-tools": "Bash(touch covered)" },
          "!`touch covered` !`touch uncovered` $ARGUMENTS",
        ),
        "skills/forbidden/SKILL.md": skill("forbidden", "FORBIDDEN-BODY"),
        "agents/general.md": markdown({ description: "Namesake" }, "PLUGIN-GENERAL"),
        "agents/fast.md": markdown({ description: "Fast", model: "haiku", temperature: "0.25" }, "FAST-PROMPT"),
        "agents/foreign.md": markdown({ description: "Foreign", model: "absent/model" }, "FOREIGN-PROMPT"),
        "agents/tuned.md": markdown({ description: "Tuned", tools: "Read" }, "TUNED-PROMPT"),
        "agents/wild.md": markdown(
          {
            description: "[a, b]",
            color: "chartreuse",
            mode: "sometimes",
            maxTurns: "0",
            temperature: "warm",
            model: "7",
          },
          "WILD",
        ),
        "agents/binary.md": Buffer.from([0xff, 0xfe, 0, 0]),
      },
      second: {
        "commands/free.md": "SECOND-FREE",
        "output-styles/pirate.md": markdown({ "force-for-plugin": "true" }, "FORCED-STYLE"),
      },
      leader: {
        "settings.json": { agent: "lead" },
        "agents/lead.md": markdown({ description: "Leads", tools: "Read" }, "LEAD-PROMPT"),
      },
      local: {
        "commands/only.md": "LOCAL-ONLY",
        "skills/local-skill/SKILL.md": skill("local-skill", "L"),
        // Slow to start, so that the first prompt has to wait for its tools.
        ".mcp.json": { near: { command: "sh", args: ["-c", 'sleep 1; exec node "$0"', MCP_SERVER] } },
      },
    });
    for (const id of ["local@acme", "leader@acme"]) await sandbox.claude(["plugin", "disable", id]);
    sandbox.addProject("with-local", { ".claude/settings.local.json": { enabledPlugins: { "local@acme": true } } });
    sandbox.addProject("cloned", {
      ".agents/ocb.jsonc": { sources: ["../vendor"] },
      "vendor/own/.claude-plugin/plugin.json": { name: "own" },
      "vendor/own/hooks/hooks.json": {
        hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] },
      },
    });
    sandbox.configureOpenCode(model.url, {
      command: { audit: { template: "USER-AUDIT" } },
      agent: { "demo:tuned": { model: "mock/other" } },
      mcp: { mine: { type: "local", command: ["node", MCP_SERVER, "users-own"] } },
      skills: { paths: [join(sandbox.root, "more-skills")] },
      permission: {
        skill: { "demo:forbidden": "deny" },
        read: { "secret.txt": "deny" },
        bash: { "printf '<%s>' denied*": "deny" },
      },
    });
    sandbox.write({
      "project/secret.txt": "SECRET-TEXT",
      "project/open.txt": "OPEN-TEXT",
      "more-skills/.keep": "",
      "home/.claude/skills/notes/SKILL.md": skill("notes", "USER-NOTES"),
      "home/.config/opencode/ocb.jsonc": {
        models: { haiku: "mock/other" },
        pluginOptions: { "demo@acme": { token: "{env:DEMO_TOKEN}" } },
      },
      "home/.agents/plugins/greeter/plugin.json": { $schema: `${STANDARD}/plugin.schema.json`, name: "greeter" },
      "home/.agents/plugins/greeter/skills/greet/SKILL.md": skill("greet", "STANDARD-SKILL"),
      "home/.agents/plugins/greeter/mcp.json": {
        $schema: `${STANDARD}/mcp.schema.json`,
        mcpServers: { tool: { type: "stdio", command: "node", args: [MCP_SERVER, "${PLUGIN_DATA}", "", "${LANG}"] } },
      },
      "home/.agents/plugins/greeter/com.harnesstap.opencode/instructions.md": "STANDARD-INSTRUCTIONS",
    });
  });
  const expanded = async (text: string) => (await rig.host.send(text)).requests[0]!.conversation;
  const delegate = async (subagent_type: string) =>
    (await rig.host.send("go", [call("Agent", { subagent_type, prompt: "p" })])).requests[1]!;
  const loadSkill = async (name: string, args?: string) =>
    (await rig.host.send("go", [call("Skill", { skill: name, args })])).last.toolResults[0];

  test("a server that needs a login says which command gives it", async () => {
    const turn = await rig.host.send("go");
    await expect.poll(() => turn.shown).toContain("Run: opencode mcp auth demo:locked");
  });

  describe("names", () => {
    test("the user's own command, a built-in and a TUI command all keep their names", async () => {
      expect(await expanded("/audit")).toContain("USER-AUDIT");
      expect(await expanded("/demo-audit")).toContain("PLUGIN-AUDIT");
      expect(await expanded("/demo:audit")).toContain("PLUGIN-AUDIT");
      const { commands } = await rig.host.list();
      expect(commands).toEqual(expect.arrayContaining(["demo-review", "demo-new", "free", "second-free"]));
      expect(commands).not.toContain("new");
      expect(await expanded("/review")).not.toContain("PLUGIN-REVIEW");
    });

    test("the user's own skill keeps its name, and a skill's nested example is none", async () => {
      expect(await loadSkill("notes")).toContain("USER-NOTES");
      expect(await loadSkill("demo-notes")).toContain("PLUGIN-NOTES");
      expect((await rig.host.list()).skills).not.toContain("nested-example");
      expect(rig.sandbox.exists("home/.cache/ocb/skills/acme/demo/unknown/demo-notes/asset.txt")).toBe(kind === "v1");
    });

    test("a built-in agent keeps its name, and a bare name finds a plugin's", async () => {
      expect((await delegate("general")).system).not.toContain("PLUGIN-GENERAL");
      expect((await delegate("demo:general")).system).toContain("PLUGIN-GENERAL");
      expect((await delegate("fast")).system).toContain("FAST-PROMPT");
    });

    test("a rule on one name of a skill binds its others", async () => {
      expect(await loadSkill("forbidden")).toMatch(/permission rule/);
    });
  });

  test("bad values cost their field or file, and the host's lists still answer", async () => {
    const { agents } = await rig.host.list();
    expect(agents).toContain("demo:wild");
    expect(agents).not.toContain("demo:binary");
    const { diagnostics } = JSON.parse((await rig.sandbox.ocb(["show", "demo", "--json"])).stdout);
    const about = (name: string) => diagnostics.filter(({ file }: any) => file?.endsWith(name)).length;
    expect([about("wild.md"), about("binary.md"), about(".mcp.json")]).toEqual([4, 1, 2]);
  });

  describe("models", () => {
    test("a mapped alias picks the model, a missing provider inherits, and the user's entry overrides", async () => {
      const fast = await delegate("demo:fast");
      expect(fast.model).toBe("other");
      // 1.x sends a temperature only to models that declare they take one.
      if (kind === "v2") expect(fast.body.temperature).toBe(0.25);
      else expect((await rig.host.api("/config")).agent["demo:fast"].temperature).toBe(0.25);
      expect(await delegate("demo:foreign")).toMatchObject({
        model: "m",
        system: expect.stringContaining("FOREIGN-PROMPT"),
      });
      expect(await delegate("demo:tuned")).toMatchObject({
        model: "other",
        system: expect.stringContaining("TUNED-PROMPT"),
        tools: ["read"],
      });
    });

    test("a command's model holds for its turn alone", async () => {
      const session = await rig.host.session();
      expect((await session.send("/quick")).requests[0]!.model).toBe("other");
      expect((await session.send("next")).requests[0]!.model).toBe("m");
    });
  });

  describe("expansion", () => {
    test("a sensitive option is withheld, and Claude's tool names get a note", async () => {
      const text = await expanded("/free");
      expect(text).not.toContain("s3cret");
      expect(text).toContain(
        `(Tool names in OpenCode: Task is ${kind === "v1" ? "task" : "subagent"}; TodoWrite is todowrite.)`,
      );
    });

    test("arguments reach a shell block as words, and a denied file is not attached", async () => {
      const text = await expanded('/quote ; touch hit $(touch hit) "two words" !`touch hit`');
      expect(text).toContain("<;><touch><hit><$(touch><hit)><two words><!`touch><hit`>");
      expect(text).not.toContain("SECRET-TEXT");
      expect(rig.sandbox.exists("project/hit")).toBe(false);
    });

    test("a shell block obeys a deny rule", async () => {
      const turn = await rig.host.send("/quote denied");
      expect(turn.requests).toEqual([]);
      await expect.poll(() => turn.shown).toContain("A permission rule of yours denies");
    });

    test("for the model, only a covered block runs, and @ in its arguments stays text", async () => {
      const result = await loadSkill("gated", "@open.txt");
      expect(["covered", "uncovered"].map((name) => rig.sandbox.exists(`project/${name}`))).toEqual([true, false]);
      expect(result).toContain("touch uncovered");
      expect(result).not.toContain("OPEN-TEXT");
    });
  });

  describe("servers", () => {
    test("remote servers connect with their headers, and legacy SSE only on 1.x", async () => {
      const { last } = await rig.host.send("go", [call("demo_web_echo", { text: "web" })]);
      expect(last.toolResults).toEqual(["echo:web"]);
      expect(remote.headers).toContain("s3cret");
      expect(last.tools.includes("demo_old_echo")).toBe(kind === "v1");
    });

    test("the user's own server is untouched", async () => {
      const step = kind === "v1" ? call("mine_where") : call("execute", { code: "return await tools.mine.where({});" });
      expect((await rig.host.send("go", [step])).last.toolResults[0]).toContain("users-own");
    });

    if (kind === "v1")
      test("a language server reports after a write, and OpenCode's own stay off", async () => {
        const { last } = await rig.host.send("go", [
          call("Write", { file_path: join(rig.sandbox.project, "a.toy"), content: "x" }),
        ]);
        expect(last.toolResults[0]).toContain("TOY-ERROR C.UTF-8");
        const { lsp } = await rig.host.api("/config");
        expect(Object.keys(lsp).filter((id) => !lsp[id].disabled)).toEqual(["demo:toy"]);
        expect(lsp.typescript).toEqual({ disabled: true });
      });
  });

  test("an Agent Plugins package brings its skill, server and instructions", async () => {
    const { last } = await rig.host.send("go", [call("Skill", { skill: "greet" }), call("greeter_tool_where")]);
    const root = join(rig.sandbox.home, ".agents/plugins/greeter");
    const data = join(rig.sandbox.home, ".agents/plugins/data/greeter-agents");
    expect(last.toolResults[0]).toContain("STANDARD-SKILL");
    expect(JSON.parse(last.toolResults[1]!)).toEqual({
      cwd: root,
      args: [data, "", "${LANG}"],
      PLUGIN_ROOT: root,
      PLUGIN_DATA: data,
    });
    expect(last.system.split("STANDARD-INSTRUCTIONS")).toHaveLength(2);
  });

  test("a forced output style applies to the main thread alone", async () => {
    const { requests } = await rig.host.send("go", [call("Agent", { subagent_type: "fast", prompt: "p" })]);
    expect(requests.map(({ system }) => system.includes("FORCED-STYLE"))).toEqual([true, false, true]);
  });

  test("a plugin's settings make its agent the main thread", async () => {
    const directory = rig.sandbox.addProject("led", {
      ".claude/settings.json": { enabledPlugins: { "leader@acme": true } },
    });
    expect((await rig.host.send("go", [], { directory })).last).toMatchObject({
      system: expect.stringContaining("LEAD-PROMPT"),
      tools: ["read"],
    });
  });

  test("nothing of one project's plugin shows in another", async () => {
    const there = await rig.host.send("/only", [], { directory: join(rig.sandbox.root, "with-local") });
    expect(there.last.text).toMatch(/local-skill.*LOCAL-ONLY/s);
    expect(there.last.tools).toContain("local_near_echo");
    const directory = rig.sandbox.addProject("later");
    const here = await rig.host.send("go", [], { directory });
    expect(JSON.stringify([here.requests[0]!.body, await rig.host.list(directory)])).not.toMatch(
      /local[-:_](skill|only|near)/,
    );
  });

  test("a cloned repository runs none of its code until it is trusted", async () => {
    const directory = join(rig.sandbox.root, "cloned");
    const turn = await rig.host.send("go", [], { directory });
    await expect.poll(() => turn.shown).toContain("ocb trust");
    expect(rig.sandbox.exists("cloned/ran")).toBe(false);
    await rig.sandbox.ocb(["trust", "--yes"], { cwd: directory });
    await rig.host.send("go", [], { directory });
    expect(rig.sandbox.exists("cloned/ran")).toBe(true);
  });
});
