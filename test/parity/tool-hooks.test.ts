// Each test runs unchanged on the real Claude Code and on both OpenCode versions.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ALL_HOSTS, call, type Step } from "../harness/index.ts";
import { bash, on, record, refuse, run, say, specific, useHookRig } from "./hook-rig.ts";

const decide = (permissionDecision: string, permissionDecisionReason = "REASON") =>
  specific("PreToolUse", { permissionDecision, permissionDecisionReason });

describe.each(ALL_HOSTS)("tool hooks on %s", (kind) => {
  const { rig, hooks, log, exists, asking } = useHookRig(kind);
  const inProject = (name: string) => join(rig.sandbox.project, name);

  describe("blocking", () => {
    test("exit 2 blocks, the model reads why, and the turn goes on", async () => {
      hooks({
        PreToolUse: on("Bash", refuse("NO-SHELL")),
        PostToolUse: on("", record),
        PostToolUseFailure: on("", record),
      });
      const turn = await rig.host.send("go", [bash("touch exit2")]);
      expect(exists("exit2")).toBe(false);
      expect(turn.requests).toHaveLength(2);
      expect(turn.last.toolResults[0]).toContain("NO-SHELL");
      expect(log()).toEqual([]);
    });

    test("a JSON deny blocks with its reason and its context", async () => {
      const deny = {
        permissionDecision: "deny",
        permissionDecisionReason: "DENY-REASON",
        additionalContext: "DENY-CONTEXT",
      };
      hooks({ PreToolUse: on("Write", specific("PreToolUse", deny)) });
      const turn = await rig.host.send("go", [call("Write", { file_path: inProject("denied"), content: "x" })]);
      expect(exists("denied")).toBe(false);
      expect(turn.last.toolResults[0]).toContain("DENY-REASON");
      expect(turn.last.conversation).toContain("DENY-CONTEXT");
    });

    test("deny beats allow, and a crashing hook hides neither", async () => {
      hooks({
        PreToolUse: on("Bash", decide("allow"), run("exit 1"), say({ decision: "block", reason: "OLD-STYLE" })),
      });
      const turn = await rig.host.send("go", [bash("touch merged")]);
      expect(exists("merged")).toBe(false);
      expect(turn.last.toolResults[0]).toContain("OLD-STYLE");
    });

    test("a failure does not block or reach the model, unless onFailure says so", async () => {
      const crash = "echo CRASH-TEXT >&2; exit 1";
      hooks({
        PreToolUse: on("Bash", run(crash), run(`${crash} `, { onFailure: "block", if: "Bash(touch strict*)" })),
      });
      const turn = await rig.host.send("go", [bash("touch lenient"), bash("touch strict")]);
      expect([exists("lenient"), exists("strict")]).toEqual([true, false]);
      expect(turn.requests[1]!.text).not.toContain("CRASH-TEXT");
    });

    test("JSON counts on exit 1, but not after other text or under the wrong event's name", async () => {
      const deny = decide("deny").command;
      hooks({
        PreToolUse: on(
          "Bash",
          run(`${deny}\nexit 1`, { if: "Bash(touch json-a)" }),
          run(`echo hello; ${deny}`, { if: "Bash(touch json-b)" }),
          specific("PostToolUse", { permissionDecision: "deny" }, { if: "Bash(touch json-c)" }),
        ),
      });
      await rig.host.send(
        "go",
        ["a", "b", "c"].map((letter) => bash(`touch json-${letter}`)),
      );
      expect(["a", "b", "c"].map((letter) => exists(`json-${letter}`))).toEqual([false, true, true]);
    });

    test("a timeout blocks in OpenCode, where Claude Code lets the call through", async () => {
      hooks({ PreToolUse: on("Bash", run("sleep 60", { timeout: 0.3 })) });
      await rig.host.send("go", [bash("touch timed-out")]);
      expect(exists("timed-out")).toBe(kind === "claude");
    });

    test("continue: false still runs the tool, then ends the turn", async () => {
      hooks({ PreToolUse: on("Bash", say({ continue: false, stopReason: "HALT" })) });
      const turn = await rig.host.send("go", [bash("touch halted")]);
      expect(exists("halted")).toBe(true);
      expect(turn.requests).toHaveLength(1);
    });

    test("a subagent's calls meet the guards, under the parent's session", async () => {
      hooks({ PreToolUse: on("Bash", record, refuse("SUB-GUARD")) });
      const session = await rig.host.session();
      const turn = await session.send("go", [
        call("Agent", { subagent_type: "demo:helper", prompt: "p" }),
        bash("touch by-sub"),
      ]);
      expect(exists("by-sub")).toBe(false);
      expect(turn.requests[2]!.toolResults[0]).toContain("SUB-GUARD");
      expect(log()).toMatchObject([
        { session_id: session.id, agent_type: "demo:helper", agent_id: expect.any(String) },
      ]);
    });

    test("an MCP tool meets the guards under Claude's name for it", async () => {
      hooks({ PreToolUse: on("mcp__plugin_demo_srv__.*", record, refuse("MCP-GUARD")) });
      const turn = await rig.host.send("go", [call("mcp__plugin_demo_srv__echo", { text: "hi" })]);
      expect(turn.last.toolResults[0]).toContain("MCP-GUARD");
      const mcp_server = { name: "plugin:demo:srv", source: "plugin" };
      expect(log()).toMatchObject([
        { tool_name: "mcp__plugin_demo_srv__echo", tool_input: { text: "hi" }, mcp_server },
      ]);
    });

    test("a skill's hooks hold from its invocation on, and `once` runs once", async () => {
      hooks({});
      const session = await rig.host.session();
      await session.send("go", [
        bash("touch guarded-1"),
        call("Skill", { skill: "demo:careful" }),
        bash("true"),
        bash("touch guarded-2"),
      ]);
      expect([exists("guarded-1"), exists("guarded-2")]).toEqual([true, false]);
      expect(rig.sandbox.read("project/once.txt")).toBe("x\n");
    });
  });

  describe("matching", () => {
    test("a list is exact, an expression is unanchored, case counts, and an invalid one never matches", async () => {
      const matchers = ["Edit|Bash", "Read, Bash", "as.$", "*", "", "Bas", "bash", "Bash(", "^ash"];
      hooks({ PreToolUse: matchers.flatMap((matcher, at) => on(matcher, run(`touch "$CLAUDE_PROJECT_DIR/m${at}"`))) });
      await rig.host.send("go", [bash("true")]);
      expect(matchers.filter((_, at) => exists(`m${at}`))).toEqual(["Edit|Bash", "Read, Bash", "as.$", "*", ""]);
    });

    test("Task matches the Agent tool", async () => {
      hooks({ PreToolUse: on("Task", record, refuse("NO-AGENTS")) });
      const turn = await rig.host.send("go", [call("Agent", { subagent_type: "demo:helper", prompt: "p" })]);
      expect(turn.requests).toHaveLength(2);
      expect(log()).toMatchObject([{ tool_name: "Agent", tool_input: { subagent_type: "demo:helper", prompt: "p" } }]);
    });

    test("`if` looks at each subcommand, after its assignments", async () => {
      hooks({ PreToolUse: on("Bash", refuse("IF", { if: "Bash(touch secret*)" })) });
      await rig.host.send("go", [
        bash("true && A=1 touch secret1"),
        bash("echo $(touch secret2)"),
        bash("echo touch secret > if-free"),
      ]);
      expect([exists("secret1"), exists("secret2"), exists("if-free")]).toEqual([false, false, true]);
    });

    test("`if` matches paths", async () => {
      hooks({ PreToolUse: on("Write", refuse("IF", { if: "Write(*.env)" })) });
      const write = (name: string) => call("Write", { file_path: inProject(name), content: "x" });
      await rig.host.send("go", [write("deep/a.env"), write("deep/a.txt")]);
      expect([exists("deep/a.env"), exists("deep/a.txt")]).toEqual([false, true]);
    });

    test("matching hooks run at the same time, and identical ones once", async () => {
      const meet = (own: string, other: string) =>
        run(`touch ${own}; until [ -e ${other} ]; do sleep 0.02; done; touch ${own}-met`);
      hooks({ PreToolUse: [...on("Bash", meet("left", "right"), meet("right", "left"), record), ...on("*", record)] });
      await rig.host.send("go", [bash("true")]);
      expect([exists("left-met"), exists("right-met"), log().length]).toEqual([true, true, 1]);
    });

    test("an unknown event or handler type leaves its siblings running", async () => {
      hooks({
        NoSuchEvent: on("", record),
        Stop: on("", { type: "telepathy" }),
        PreToolUse: on("Bash", refuse("STILL-HERE")),
      });
      const turn = await rig.host.send("go", [bash("true")]);
      expect(turn.last.toolResults[0]).toContain("STILL-HERE");
    });

    test("a guard beside an unknown handler holds in OpenCode, where Claude Code drops it", async () => {
      hooks({ PreToolUse: on("Bash", { type: "telepathy" }, refuse("NO")) });
      await rig.host.send("go", [bash("touch beside-unknown")]);
      expect(exists("beside-unknown")).toBe(kind === "claude");
    });
  });

  describe("input", () => {
    test("a shell call has Claude's fields before and after", async () => {
      hooks({ PreToolUse: on("Bash", record), PostToolUse: on("Bash", record) });
      const session = await rig.host.session();
      await session.send("go", [bash("echo out; echo err >&2")]);
      const [before, after] = log();
      const common = {
        session_id: session.id,
        cwd: rig.sandbox.project,
        permission_mode: "default",
        tool_name: "Bash",
      };
      expect(before).toMatchObject({
        ...common,
        hook_event_name: "PreToolUse",
        tool_input: { command: "echo out; echo err >&2" },
      });
      expect(after).toMatchObject({
        ...common,
        hook_event_name: "PostToolUse",
        tool_use_id: before.tool_use_id,
        prompt_id: before.prompt_id,
      });
      expect(after.tool_response).toMatchObject({ stderr: "", interrupted: false });
      expect(after.tool_response.stdout.split("\n").sort()).toEqual(["err", "out"]);
    });

    test("file tools have absolute paths and Claude's response shapes", async () => {
      hooks({ PostToolUse: on("Write|Read|Edit|Glob", record) });
      const file_path = inProject("shape.txt");
      await rig.host.send("go", [
        call("Write", { file_path: "shape.txt", content: "one\ntwo\n" }),
        call("Edit", { file_path: "shape.txt", old_string: "two", new_string: "2" }),
        call("Read", { file_path: "shape.txt", limit: 1 }),
        call("Glob", { pattern: "shape.*" }),
      ]);
      const structuredPatch = [{ oldStart: 1, oldLines: 2, newStart: 1, newLines: 2, lines: [" one", "-two", "+2"] }];
      expect(log()).toMatchObject([
        { tool_input: { file_path, content: "one\ntwo\n" }, tool_response: { type: "create", originalFile: null } },
        {
          tool_input: { file_path, old_string: "two", new_string: "2", replace_all: false },
          tool_response: { originalFile: "one\ntwo\n", structuredPatch },
        },
        {
          tool_input: { file_path },
          tool_response: { type: "text", file: { content: "one", numLines: 1, startLine: 1 } },
        },
        { tool_response: { numFiles: 1, filenames: [expect.stringContaining("shape.txt")] } },
      ]);
    });

    test("a failed command, a missing file and an MCP error each fire PostToolUseFailure", async () => {
      const context = specific("PostToolUseFailure", { additionalContext: "FAILURE-CONTEXT" }, { if: "Read" });
      hooks({ PostToolUse: on("", record), PostToolUseFailure: on("", record, context) });
      const steps = [
        bash("echo bad; exit 3"),
        call("Read", { file_path: inProject("absent") }),
        call("mcp__plugin_demo_srv__echo", { text: "fail" }),
      ];
      const turn = await rig.host.send("go", steps);
      expect(log().map(({ hook_event_name }) => hook_event_name)).toEqual(Array(3).fill("PostToolUseFailure"));
      expect(log()[0].error).toBe("Exit code 3\nbad");
      expect(log()[2].error).toContain("echo:fail");
      expect(turn.last.conversation).toContain("FAILURE-CONTEXT");
    });

    test("a hook has the plugin's variables, and a data directory that exists", async () => {
      const variables =
        '"$CLAUDE_PLUGIN_ROOT" "$CLAUDE_PLUGIN_DATA" "$CLAUDE_PROJECT_DIR" "$CLAUDE_CODE_SESSION_ID" "$CLAUDECODE" "$LANG"';
      hooks({ PreToolUse: on("Bash", run(`test -d "$CLAUDE_PLUGIN_DATA" && printf '%s\\n' ${variables} > env.txt`)) });
      const session = await rig.host.session();
      await session.send("go", [bash("true")]);
      const { marketplace, home, project } = rig.sandbox;
      const expected = [
        `${marketplace}/demo`,
        `${home}/.claude/plugins/data/demo-acme`,
        project,
        session.id,
        "1",
        "C.UTF-8",
        "",
      ];
      expect(rig.sandbox.read("project/env.txt").split("\n")).toEqual(expected);
    });

    test("with args there is no shell, and the plugin's variables are filled in", async () => {
      hooks({ PreToolUse: on("Bash", run("touch", { args: ["${CLAUDE_PROJECT_DIR}/a b; $HOME"] })) });
      await rig.host.send("go", [bash("true")]);
      expect(exists("a b; $HOME")).toBe(true);
    });

    test("bin/ is on the shell's PATH, and not on a hook's", async () => {
      hooks({ PreToolUse: on("Bash", run("command -v demo-tool || touch not-on-path")) });
      const turn = await rig.host.send("go", [bash("demo-tool")]);
      expect(turn.last.toolResults[0]).toContain("from-plugin-bin");
      expect(exists("not-on-path")).toBe(true);
    });
  });

  describe("output", () => {
    test("updatedInput replaces a shell call's input and a file tool's", async () => {
      hooks({
        PreToolUse: [
          ...on("Bash", specific("PreToolUse", { updatedInput: { command: "touch rewritten" } })),
          ...on(
            "Write",
            specific("PreToolUse", { updatedInput: { file_path: inProject("moved.txt"), content: "new" } }),
          ),
        ],
      });
      await rig.host.send("go", [
        bash("touch original"),
        call("Write", { file_path: inProject("unmoved.txt"), content: "old" }),
      ]);
      expect(["rewritten", "original", "unmoved.txt"].map(exists)).toEqual([true, false, false]);
      expect(rig.sandbox.read("project/moved.txt")).toBe("new");
    });

    test("context from before and after a call reaches the model, and plain output does not", async () => {
      hooks({
        PreToolUse: on("Bash", specific("PreToolUse", { additionalContext: "PRE-CONTEXT" }), run("echo PLAIN-TEXT")),
        PostToolUse: on(
          "Bash",
          specific("PostToolUse", { additionalContext: "POST-CONTEXT" }),
          say({ additionalContext: "TOP-LEVEL" }),
        ),
      });
      const { last } = await rig.host.send("go", [bash("true")]);
      expect(last.conversation).toContain("PreToolUse:Bash hook additional context: PRE-CONTEXT");
      expect(last.conversation).toContain("PostToolUse:Bash hook additional context: POST-CONTEXT");
      expect(last.text).not.toMatch(/PLAIN-TEXT|TOP-LEVEL/);
    });

    test("a block after the call keeps the result and adds the reason", async () => {
      hooks({ PostToolUse: on("Bash", refuse("LINT-FAILED")) });
      const { last } = await rig.host.send("go", [bash("echo kept-$((1+1))")]);
      expect(last.toolResults[0]).toContain("kept-2");
      expect(last.conversation).toContain("LINT-FAILED");
    });

    test("updated output replaces a shell result and an MCP result", async () => {
      const updatedToolOutput = { stdout: "REDACTED", stderr: "", interrupted: false, isImage: false };
      hooks({
        PostToolUse: [
          ...on("Bash", specific("PostToolUse", { updatedToolOutput })),
          ...on(
            "mcp__.*",
            record,
            specific("PostToolUse", { updatedMCPToolOutput: [{ type: "text", text: "MCP-REDACTED" }] }),
          ),
        ],
      });
      const { last } = await rig.host.send("go", [
        bash("echo secret-$((1+1))"),
        call("mcp__plugin_demo_srv__echo", { text: "hi" }),
      ]);
      expect(last.toolResults.map((text) => text.trim())).toEqual(["REDACTED", "MCP-REDACTED"]);
      expect(log()[0].tool_response).toEqual([{ type: "text", text: "echo:hi" }]);
    });

    test("continue: false after a call ends the turn", async () => {
      hooks({ PostToolUse: on("Bash", say({ continue: false })) });
      expect((await rig.host.send("go", [bash("true")])).requests).toHaveLength(1);
    });

    test("systemMessage is for the user alone", async () => {
      hooks({ PreToolUse: on("Bash", say({ systemMessage: "FOR-THE-USER" })) });
      const turn = await rig.host.send("go", [bash("true")]);
      await expect.poll(() => turn.shown).toContain("FOR-THE-USER");
      expect(turn.last.text).not.toContain("FOR-THE-USER");
    });

    test("long context is saved to a file and previewed", async () => {
      hooks({
        PostToolUse: on(
          "Bash",
          specific("PostToolUse", { additionalContext: `LONG-START ${"x ".repeat(8000)} LONG-END` }),
        ),
      });
      const { last } = await rig.host.send("go", [bash("true")]);
      expect(last.conversation).toContain("LONG-START");
      expect(last.conversation).not.toContain("LONG-END");
      expect(rig.sandbox.read(/\/tmp\/\S+\.txt/.exec(last.conversation)![0])).toContain("LONG-END");
    });

    test("an async hook cannot block, and its context comes later", async () => {
      const output = specific("PreToolUse", { permissionDecision: "deny", additionalContext: "LATE-CONTEXT" }).command;
      hooks({
        PreToolUse: on(
          "Bash",
          run(`until [ -e async-ran ]; do sleep 0.02; done\n${output}`, { async: true, if: "Bash(touch *)" }),
        ),
      });
      const untilDelivered = Array.from(
        { length: 200 },
        (_, at): Step =>
          ({ text }) =>
            text.includes("LATE-CONTEXT") ? "Done." : bash(`echo ${at}`),
      );
      const turn = await rig.host.send("go", [bash("touch async-ran"), ...untilDelivered]);
      expect(exists("async-ran")).toBe(true);
      expect(turn.last.conversation).toContain("LATE-CONTEXT");
    });
  });

  describe("permissions", () => {
    const existsInAsking = (name: string) => rig.sandbox.exists(`asking/${name}`);

    test("ask never runs unasked", async () => {
      hooks({ PreToolUse: on("Bash|Write|Glob", decide("ask")) });
      const write = call("Write", { file_path: inProject("unasked.txt"), content: "x" });
      const turn = await rig.host.send("go", [bash("touch unasked"), write, call("Glob", { pattern: "shape.*" })]);
      expect([exists("unasked"), exists("unasked.txt")]).toEqual([false, false]);
      expect(turn.last.toolResults[2]).not.toContain("shape.txt");
      // 1.x can raise its own prompt only for a shell call. Without ocb's TUI, the other two are blocked.
      expect(turn.asks).toHaveLength(kind === "v1" ? 1 : 3);
    });

    test("allow answers a blanket ask, but no rule with a pattern of its own", async () => {
      hooks({ PreToolUse: on("Bash", { ...decide("allow"), if: "Bash(touch *)" }) });
      const names = ["allowed", "own-pattern", "denied"];
      await rig.host.send("go", [...names.map((name) => bash(`touch ${name}`)), bash("mkdir unmatched")], asking());
      expect([...names, "unmatched"].map(existsInAsking)).toEqual([true, false, false, false]);
    });

    test("PermissionRequest allows and denies", async () => {
      const answer = (behavior: string, rule: string) =>
        specific("PermissionRequest", { decision: { behavior, message: "REQUEST-REASON" } }, { if: rule });
      hooks({
        PermissionRequest: on("Bash", record, answer("allow", "Bash(touch yes)"), answer("deny", "Bash(touch no)")),
      });
      const turn = await rig.host.send("go", [bash("touch yes"), bash("touch no")], asking());
      expect([existsInAsking("yes"), existsInAsking("no")]).toEqual([true, false]);
      expect(turn.last.toolResults[1]).toContain("REQUEST-REASON");
      expect(log()).toMatchObject([{ tool_input: { command: "touch yes" } }, { tool_input: { command: "touch no" } }]);
    });

    test("PermissionRequest does not fire for a call that needs no consent, and a refusal is no failure", async () => {
      hooks({ PermissionRequest: on("", record), PostToolUseFailure: on("", record) });
      await rig.host.send("go", [bash("touch free")]);
      await rig.host.send("go", [bash("touch refused"), bash("touch denied")], asking());
      expect(log()).toMatchObject([{ hook_event_name: "PermissionRequest", tool_input: { command: "touch refused" } }]);
    });
  });
});
