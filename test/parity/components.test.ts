// Each test runs unchanged on the real Claude Code and on both OpenCode versions.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ALL_HOSTS, call, markdown, useHost } from "../harness/index.ts";
import { bash, MCP_SERVER } from "./hook-rig.ts";

const DEMO = {
  ".claude-plugin/plugin.json": {
    name: "demo",
    version: "1.0.0",
    userConfig: {
      region: { type: "string", title: "Region", description: "Where", default: "eu" },
      team: { type: "string", title: "Team", description: "Who" },
      unset: { type: "string", title: "Unset", description: "Nothing" },
    },
  },
  "commands/forms.md": markdown(
    { description: "Argument forms", arguments: "[first, second, third, fourth]" },
    "«all=$ARGUMENTS|0=$0|1=$ARGUMENTS[1]|named=$third|missing=$fourth|range=$7|escaped=\\$1|braced=${1}|at=$@|x=$1x|price=$1.50|big=$1,000|code=`$100`»",
  ),
  "commands/plain.md": "«No frontmatter here.»",
  "commands/deep/er/nested.md": "«NESTED»",
  "commands/variables.md": markdown(
    { description: "Variables" },
    "«${CLAUDE_PLUGIN_ROOT}|${CLAUDE_PLUGIN_DATA}|${CLAUDE_PROJECT_DIR}|${CLAUDE_SESSION_ID}|${CLAUDE_SKILL_DIR}|${HOME}|$CLAUDE_PLUGIN_ROOT|${user_config.region}|${user_config.team}|${user_config.unset}»",
  ),
  "commands/shell.md": markdown(
    { description: "Shell blocks", "allowed-tools": "Bash(echo:*), Bash(demo-tool), Bash(grep:*)" },
    "«inline: !`echo one-$0`\n```!\necho two\ndemo-tool\n```\nnone: !`grep absent /dev/null` glued!`echo no`»",
  ),
  "commands/failing.md": markdown({ description: "Fails", "allowed-tools": "Bash(ls:*)" }, "!`ls no-such-file`"),
  "commands/attach.md": markdown({ description: "Attaches" }, "Read @notes.txt and @missing.txt and $ARGUMENTS"),
  "commands/loose.md":
    "\uFEFF---\r\ndescription: first\r\ndescription: LOOSE: with a colon\r\nargument-hint: [a] [b]\r\n---\r\n«LOOSE»\r\n",
  "commands/approving.md": markdown({ description: "Approves", "allowed-tools": "Bash(touch ok*)" }, "Go."),
  "commands/denying.md": markdown({ description: "Denies", "disallowed-tools": "Bash" }, "Go."),
  "skills/lint/SKILL.md": markdown(
    { name: "lint", description: "LINT-DESCRIPTION" },
    "«LINT $ARGUMENTS in ${CLAUDE_SKILL_DIR}»",
  ),
  "skills/folder/SKILL.md": markdown(
    { name: "renamed", description: "RENAMED-DESCRIPTION", when_to_use: "WHEN-TO-USE" },
    "«RENAMED»",
  ),
  "skills/nameless/SKILL.md": "«NAMELESS»",
  "skills/manual/SKILL.md": markdown(
    { description: "MANUAL-DESCRIPTION", "disable-model-invocation": "yes" },
    "«MANUAL»",
  ),
  "skills/silent/SKILL.md": markdown(
    { name: "silent", description: "SILENT-DESCRIPTION", "user-invocable": "false" },
    "«SILENT»",
  ),
  "skills/forked/SKILL.md": markdown(
    { description: "Forks", context: "fork", agent: "demo:reviewer", background: "false" },
    "«FORKED $ARGUMENTS»",
  ),
  "agents/review-file.md": markdown(
    {
      name: "reviewer",
      description: "REVIEWER-DESCRIPTION",
      tools: "Read, Grep, NoSuchTool",
      model: "sonnet",
      color: "blue",
    },
    "REVIEWER-PROMPT in ${CLAUDE_PLUGIN_ROOT}",
  ),
  "agents/team/writer.md": markdown(
    { description: "Writes", disallowedTools: "Bash, Edit", skills: "[demo:lint]" },
    "WRITER-PROMPT",
  ),
  "agents/brief.md": markdown({ name: "brief", description: "Stops early", maxTurns: "2" }, "BRIEF-PROMPT"),
  "agents/broken.md":
    '---\nname: other\ndescription: Use it like this.\n<example>\nuser: "hi" there\n</example>\ntools: Read\n---\nBROKEN-PROMPT',
  "output-styles/terse.md": markdown({ name: "Terse", description: "Short" }, "TERSE-STYLE"),
  "reference/guide.txt": "GUIDE-TEXT",
  "CLAUDE.md": "CONTRIBUTOR-RULES",
  "bin/demo-tool": "#!/bin/sh\necho from-plugin-bin",
  ".mcp.json": {
    mcpServers: {
      srv: {
        command: "node",
        args: [MCP_SERVER, "${CLAUDE_PLUGIN_ROOT}", "${NOT_SET}"],
        env: { GREETING: "${NOT_SET:-hi}-${LANG}-${user_config.region}" },
      },
    },
  },
};

const OTHERS = {
  custom: {
    ".claude-plugin/plugin.json": {
      name: "prefix",
      commands: { inline: { content: "«INLINE $0»", description: "Inline" }, filed: { source: "./extra/file.md" } },
      skills: "./more",
      agents: ["./extra/agent.md"],
    },
    "commands/replaced.md": "Not loaded.",
    "extra/file.md": "«FILED»",
    "extra/agent.md": markdown({ name: "extra", description: "Extra" }, "EXTRA"),
    "agents/replaced.md": markdown({ name: "replaced", description: "Not loaded" }, "No."),
    "skills/kept/SKILL.md": markdown({ description: "Kept" }, "Kept."),
    "more/added/SKILL.md": markdown({ description: "Added" }, "Added."),
  },
  lone: { "SKILL.md": markdown({ name: "solo", description: "A root skill" }, "«SOLO»") },
};

const marked = (text: string) => /«(.*)»/s.exec(text)?.[1];

describe.each(ALL_HOSTS)("components on %s", (kind) => {
  const rig = useHost(kind, async ({ sandbox }) => {
    await sandbox.install({ demo: DEMO, ...OTHERS });
    const settings = JSON.parse(sandbox.read("home/.claude/settings.json"));
    sandbox.write({
      "home/.claude/settings.json": { ...settings, pluginConfigs: { "demo@acme": { options: { team: "core" } } } },
      "project/notes.txt": "NOTES-TEXT",
      "project/other.txt": "OTHER-TEXT",
    });
    sandbox.addProject("asking", { "opencode.json": { permission: { bash: "ask" } } });
    sandbox.addProject("styled", { ".claude/settings.local.json": { outputStyle: "demo:Terse" } });
  });
  const root = () => join(rig.sandbox.marketplace, "demo");
  const expand = async (text: string) => marked((await rig.host.send(text)).requests[0]!.conversation);
  const delegate = (subagent_type: string) => call("Agent", { subagent_type, prompt: "SUB-TASK" });

  test("the same commands and agents are there, under the manifest's name", async () => {
    const { commands, agents } = await rig.host.list();
    // Claude Code reports a skill by its folder; OpenCode lists its frontmatter's name too.
    const ours = commands.filter((name: string) => /^(demo|prefix|lone):/.test(name) && name !== "demo:renamed");
    expect(ours.toSorted().join(" ")).toBe(
      "demo:approving demo:attach demo:deep:er:nested demo:denying demo:failing demo:folder demo:forked demo:forms demo:lint demo:loose demo:manual demo:nameless demo:plain demo:shell demo:variables lone:solo prefix:added prefix:filed prefix:inline prefix:kept",
    );
    expect(agents.filter((name: string) => name.includes(":")).toSorted()).toEqual([
      "demo:brief",
      "demo:broken",
      "demo:reviewer",
      "demo:team:writer",
      "prefix:extra",
    ]);
  });

  test("the model is told of what describes itself and is not for the user alone", async () => {
    const { text, body } = (await rig.host.send("go")).requests[0]!;
    const all = text + JSON.stringify(body.tools);
    for (const shown of [
      "LINT-DESCRIPTION",
      "RENAMED-DESCRIPTION - WHEN-TO-USE",
      "SILENT-DESCRIPTION",
      "LOOSE: with a colon",
      "REVIEWER-DESCRIPTION",
    ]) {
      expect(all).toContain(shown);
    }
    expect(all).not.toMatch(/MANUAL-DESCRIPTION|NAMELESS|No frontmatter here|CONTRIBUTOR-RULES|TERSE-STYLE/);
  });

  describe("expansion", () => {
    test("every argument form", async () => {
      expect(await expand('/demo:forms a "b c" $&')).toBe(
        'all=a "b c" $&|0=a|1=b c|named=$&|missing=|range=$7|escaped=$1|braced=${1}|at=$@|x=$1x|price=$1.50|big=$1,000|code=`$100`',
      );
    });

    test("arguments that no placeholder takes are appended", async () => {
      const { last } = await rig.host.send("/demo:plain one two");
      expect(last.conversation).toMatch(/«No frontmatter here.»\s+ARGUMENTS: one two/);
    });

    test("the variables of a command", async () => {
      const session = await rig.host.session();
      const { home, project } = rig.sandbox;
      expect(marked((await session.send("/demo:variables")).last.conversation)!.split("|")).toEqual([
        ...[root(), `${home}/.claude/plugins/data/demo-acme`, project, session.id],
        ...["${CLAUDE_SKILL_DIR}", "${HOME}", "$CLAUDE_PLUGIN_ROOT", "eu", "core", "${user_config.unset}"],
      ]);
    });

    test("both kinds of shell block", async () => {
      expect(await expand("/demo:shell arg")).toBe(
        "inline: one-arg\ntwo\nfrom-plugin-bin\nnone: (Bash completed with no output) glued!`echo no`",
      );
    });

    test("a shell block that fails stops the command before any request", async () => {
      const turn = await rig.host.send("/demo:failing");
      expect(turn.requests).toEqual([]);
      if (kind !== "claude") await expect.poll(() => turn.shown).toContain("no-such-file");
    });

    test("a shell block in the arguments does not run", async () => {
      await rig.host.send("/demo:plain !`touch injected` $(touch injected)");
      expect(rig.sandbox.exists("project/injected")).toBe(false);
    });

    test("@ attaches files from the body and from the arguments", async () => {
      const { last } = await rig.host.send("/demo:attach @other.txt");
      expect(last.conversation).toContain("Read @notes.txt and @missing.txt and @other.txt");
      expect(last.conversation).toContain("NOTES-TEXT");
      expect(last.conversation).toContain("OTHER-TEXT");
    });

    test.each([
      ["/demo:deep:er:nested", "NESTED"],
      ["/demo:loose", "LOOSE"],
      ["/demo:folder", "RENAMED"],
      ["/demo:renamed", "RENAMED"],
      ["/renamed", "RENAMED"],
      ["/demo:manual", "MANUAL"],
      ["/prefix:inline x", "INLINE x"],
      ["/prefix:filed", "FILED"],
      ["/lone:solo", "SOLO"],
    ])("%s", async (typed, expected) => expect(await expand(typed)).toBe(expected));
  });

  describe("skills", () => {
    test("the skill tool loads a skill with its arguments and its base directory", async () => {
      const { last } = await rig.host.send("go", [call("Skill", { skill: "demo:lint", args: "src" })]);
      expect(last.conversation).toContain(
        `Base directory for this skill: ${root()}/skills/lint\n\n«LINT src in ${root()}/skills/lint»`,
      );
    });

    test.each([
      ["lint", "LINT"],
      ["demo:nameless", "NAMELESS"],
      ["demo:silent", "SILENT"],
      ["demo:forms", "all=x"],
    ])("the skill tool loads %s", async (skill, expected) => {
      expect(marked((await rig.host.send("go", [call("Skill", { skill, args: "x" })])).last.conversation)).toContain(
        expected,
      );
    });

    test("disable-model-invocation refuses the model", async () => {
      const { last } = await rig.host.send("go", [call("Skill", { skill: "demo:manual" })]);
      expect(last.toolResults[0]).toContain("disable-model-invocation");
      expect(last.text).not.toContain("«MANUAL»");
    });

    test("user-invocable: false refuses the user", async () => {
      await rig.host.send("/silent");
      expect(rig.model.requests.map(({ text }) => text).join()).not.toContain("«SILENT»");
    });

    test("allowed-tools approves what its pattern covers whole, for that turn", async () => {
      const session = await rig.host.session({ directory: join(rig.sandbox.root, "asking"), askFor: ["Bash"] });
      await session.send("/demo:approving", [bash("touch ok1"), bash("touch ok2 && mkdir more"), bash("touch other")]);
      await session.send("next", [bash("touch ok3")]);
      expect(["ok1", "ok2", "other", "ok3"].map((name) => rig.sandbox.exists(`asking/${name}`))).toEqual([
        true,
        false,
        false,
        false,
      ]);
    });

    test("disallowed-tools denies for that turn", async () => {
      const session = await rig.host.session();
      await session.send("/demo:denying", [bash("touch during")]);
      await session.send("next", [bash("touch afterwards")]);
      expect(["during", "afterwards"].map((name) => rig.sandbox.exists(`project/${name}`))).toEqual([false, true]);
    });

    test("context: fork, typed, runs the text in its agent", async () => {
      const { requests } = await rig.host.send("/demo:forked now", ["FORK-ANSWER"]);
      expect(requests[0]!.system).toContain("REVIEWER-PROMPT");
      expect(marked(requests[0]!.conversation)).toBe("FORKED now");
      // Claude Code shows the answer as it is. In OpenCode the session's own model then takes it up.
      expect(requests.slice(1).map(({ conversation }) => conversation.includes("FORK-ANSWER"))).toEqual(
        kind === "claude" ? [] : [true],
      );
    });

    test("context: fork, through the skill tool, returns only the agent's answer", async () => {
      const { requests, last } = await rig.host.send("go", [
        call("Skill", { skill: "demo:forked", args: "now" }),
        "FORK-ANSWER",
      ]);
      expect(requests[1]!.system).toContain("REVIEWER-PROMPT");
      expect(last.toolResults[0]).toContain("FORK-ANSWER");
      expect(last.text).not.toContain("«FORKED");
    });
  });

  describe("agents", () => {
    test("an agent has its prompt and only its tools, whatever model it names", async () => {
      const write = call("Write", { file_path: join(rig.sandbox.project, "by-reviewer"), content: "x" });
      const { requests, last } = await rig.host.send("go", [delegate("demo:reviewer"), write, "REVIEW-DONE"]);
      expect(requests[1]!.system).toContain(`REVIEWER-PROMPT in ${root()}`);
      expect(requests[1]!.tools.map((name) => name.toLowerCase()).toSorted()).toEqual(["grep", "read"]);
      expect(rig.sandbox.exists("project/by-reviewer")).toBe(false);
      expect(last.toolResults).toHaveLength(1);
    });

    test("disallowedTools takes tools away, and skills are preloaded", async () => {
      const { requests } = await rig.host.send("go", [delegate("demo:team:writer")]);
      const tools = requests[1]!.tools.map((name) => name.toLowerCase());
      expect(tools).toContain("write");
      expect(tools.filter((name) => ["bash", "shell", "edit"].includes(name))).toEqual([]);
      expect(requests[1]!.conversation).toContain("«LINT");
    });

    test("maxTurns ends an agent's work", async () => {
      rig.model.aside = ({ system }) =>
        system.includes("BRIEF-PROMPT") && rig.model.sideRequests.length < 8
          ? bash(`echo ${rig.model.sideRequests.length} >> turns.txt`)
          : undefined;
      await rig.host.send("go", [delegate("demo:brief")]).finally(() => {
        rig.model.aside = () => undefined;
      });
      expect(rig.sandbox.read("project/turns.txt").trim().split("\n").length).toBeLessThanOrEqual(2);
    });

    test("an agent whose frontmatter is beyond repair loads under its file's name, with every tool", async () => {
      const { requests } = await rig.host.send("go", [delegate("demo:broken")]);
      expect(requests[1]!.system).toContain("BROKEN-PROMPT");
      expect(requests[1]!.tools.map((name) => name.toLowerCase())).toContain("write");
    });

    test.each([
      ["general-purpose", true],
      ["Explore", false],
      ["Plan", false],
    ])("Claude's own %s is there", async (name, canWrite) => {
      const { requests, last } = await rig.host.send("go", [delegate(name), "SUB-ANSWER"]);
      expect(requests[1]!.conversation).toContain("SUB-TASK");
      expect(requests[1]!.tools.some((tool) => /^write$/i.test(tool))).toBe(canWrite);
      expect(last.toolResults[0]).toContain("SUB-ANSWER");
    });
  });

  test("a plugin's own file is read without a prompt", async () => {
    const turn = await rig.host.send("go", [call("Read", { file_path: `${root()}/reference/guide.txt` })]);
    expect(turn.last.toolResults[0]).toContain("GUIDE-TEXT");
    expect(turn.asks).toEqual([]);
  });

  test("an MCP server starts in the project with its variables filled in", async () => {
    const { last } = await rig.host.send("go", [call("mcp__plugin_demo_srv__where")]);
    const expected = {
      cwd: rig.sandbox.project,
      args: [root(), "${NOT_SET}"],
      GREETING: "hi-C.UTF-8-eu",
      CLAUDE_PLUGIN_ROOT: root(),
    };
    expect(JSON.parse(last.toolResults[0]!.split("\n")[0]!)).toEqual(expected);
  });

  test("the output style that the settings choose reaches the model", async () => {
    expect((await rig.host.send("go", [], { directory: join(rig.sandbox.root, "styled") })).last.text).toContain(
      "TERSE-STYLE",
    );
  });
});
