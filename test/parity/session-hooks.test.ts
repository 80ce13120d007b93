// Each test runs unchanged on the real Claude Code and on both OpenCode versions.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { ALL_HOSTS, call, type ModelRequest } from "../harness/index.ts";
import { bash, on, record, refuse, run, say, specific, useHookRig } from "./hook-rig.ts";

/** Blocks the first stop alone, as well-behaved hooks do. */
const blockOnce = (reason: string) => run(`grep -q '"stop_hook_active":true' || { echo ${reason} >&2; exit 2; }`);

describe.each(ALL_HOSTS)("session hooks on %s", (kind) => {
  const { rig, hooks, log, exists } = useHookRig(kind);
  const delegate = call("Agent", { subagent_type: "demo:helper", prompt: "SUB-TASK" });

  describe("start", () => {
    test("SessionStart's output and context reach the first request, in no second system message", async () => {
      hooks({
        SessionStart: [
          ...on(
            "startup",
            record,
            run("echo START-PLAIN"),
            specific("SessionStart", { additionalContext: "START-CONTEXT" }),
          ),
          ...on("resume|compact", run("echo WRONG-SOURCE")),
        ],
      });
      const { requests } = await rig.host.send("go");
      expect(requests[0]!.text).toMatch(/START-PLAIN/);
      expect(requests[0]!.text).toMatch(/START-CONTEXT/);
      expect(requests[0]!.text).not.toContain("WRONG-SOURCE");
      expect(log()).toMatchObject([{ hook_event_name: "SessionStart", source: "startup" }]);
      const systemMessages = requests[0]!.body.messages.filter(({ role }: any) => role === "system");
      if (kind !== "claude") expect(systemMessages).toHaveLength(1);
    });

    test("SessionStart cannot block", async () => {
      hooks({ SessionStart: on("", refuse("NO-START"), say({ continue: false })) });
      expect((await rig.host.send("go")).requests).toHaveLength(1);
    });

    test("what SessionStart exports reaches the shell, and not other hooks", async () => {
      hooks({
        SessionStart: on("", run(`echo 'export FROM_HOOK="a b:$LANG"' >> "$CLAUDE_ENV_FILE"`)),
        PreToolUse: on("Bash", run('[ -z "$FROM_HOOK$CLAUDE_ENV_FILE" ] && touch clean-env')),
      });
      const session = await rig.host.session();
      const { last } = await session.send("go", [bash('echo "$FROM_HOOK $CLAUDE_CODE_SESSION_ID"')]);
      expect(last.toolResults[0]).toContain(`a b:C.UTF-8 ${session.id}`);
      expect(exists("clean-env")).toBe(true);
    });
  });

  describe("prompt", () => {
    test("UserPromptSubmit sees the prompt and adds context", async () => {
      hooks({
        UserPromptSubmit: on(
          "",
          record,
          run("echo PROMPT-PLAIN"),
          specific("UserPromptSubmit", { additionalContext: "PROMPT-CONTEXT" }),
        ),
      });
      const { last } = await rig.host.send("hello there");
      expect(log()).toMatchObject([{ prompt: "hello there" }]);
      expect(last.conversation).toContain("PROMPT-PLAIN");
      expect(last.conversation).toContain("PROMPT-CONTEXT");
    });

    test("a blocked prompt never reaches the model, then or later, and the user sees why", async () => {
      hooks({
        UserPromptSubmit: on("", run("grep -q hunter2 || exit 0; echo HAS-A-PASSWORD >&2; exit 2")),
        Stop: on("", record),
      });
      const session = await rig.host.session();
      await session.send("first");
      const blocked = await session.send("my password is hunter2");
      expect([...blocked.requests, ...rig.model.sideRequests]).toEqual([]);
      await expect.poll(() => blocked.shown).toContain("HAS-A-PASSWORD");
      const next = await session.send("third");
      expect(next.requests).toHaveLength(1);
      expect(next.last.text).not.toContain("hunter2");
      expect(log()).toHaveLength(2);
    });

    test("continue: false leaves the prompt unanswered", async () => {
      hooks({ UserPromptSubmit: on("", say({ continue: false, stopReason: "NOT-NOW" })) });
      const turn = await rig.host.send("go");
      expect(turn.requests).toEqual([]);
      await expect.poll(() => turn.shown).toContain("NOT-NOW");
    });

    test("a command is seen unexpanded, by both of its events", async () => {
      hooks({ UserPromptSubmit: on("", record), UserPromptExpansion: on("demo:greet", record) });
      const { last } = await rig.host.send("/demo:greet Ada");
      expect(last.conversation).toContain("GREET-BODY Ada");
      const byEvent = Object.fromEntries(log().map((payload) => [payload.hook_event_name, payload]));
      expect(byEvent).toMatchObject({
        UserPromptSubmit: { prompt: "/demo:greet Ada" },
        UserPromptExpansion: { command_name: "demo:greet", command_args: "Ada", expansion_type: "slash_command" },
      });
    });

    test("UserPromptExpansion blocks a command", async () => {
      hooks({ UserPromptExpansion: on("", refuse("NO-COMMANDS")) });
      const turn = await rig.host.send("/demo:greet Ada");
      expect(turn.requests).toEqual([]);
      await expect.poll(() => turn.shown).toContain("NO-COMMANDS");
    });
  });

  describe("stop", () => {
    test("a block continues the turn with its reason, and fires no UserPromptSubmit", async () => {
      hooks({ Stop: on("", record, blockOnce("KEEP-GOING")), UserPromptSubmit: on("", record) });
      const turn = await rig.host.send("go", ["First.", "Second."]);
      expect(turn.requests).toHaveLength(2);
      expect(turn.last.conversation).toContain("KEEP-GOING");
      expect(log()).toMatchObject([
        { hook_event_name: "UserPromptSubmit" },
        { stop_hook_active: false, last_assistant_message: "First." },
        { stop_hook_active: true, last_assistant_message: "Second." },
      ]);
    });

    test("eight continuations in a row are the most, and a tool call starts the count again", async () => {
      hooks({ Stop: on("", say({ decision: "block", reason: "AGAIN" })) });
      expect((await rig.host.send("go")).requests).toHaveLength(9);
      expect((await rig.host.send("go", ["One.", "Two.", bash("true")])).requests).toHaveLength(12);
    });

    test("continue: false beats a block", async () => {
      hooks({ Stop: on("", refuse("AGAIN"), say({ continue: false })) });
      expect((await rig.host.send("go")).requests).toHaveLength(1);
    });

    test("the transcript holds the conversation in Claude's format", async () => {
      hooks({ Stop: on("", record) });
      await rig.host.send("TYPED-TEXT", [bash("echo RESULT-TEXT"), "FINAL-TEXT"]);
      const raw = rig.sandbox.read(log()[0].transcript_path);
      const messages = raw
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter(({ type }) => type === "user" || type === "assistant")
        .map(({ message }) => message);
      expect(raw).toContain('"role":"assistant"');
      expect(messages).toMatchObject([
        { role: "user", content: "TYPED-TEXT" },
        { role: "assistant", content: [{ type: "tool_use", name: "Bash", input: { command: "echo RESULT-TEXT" } }] },
        { role: "user", content: [{ type: "tool_result", content: expect.stringContaining("RESULT-TEXT") }] },
        { role: "assistant", content: [{ type: "text", text: "FINAL-TEXT" }] },
      ]);
    });

    test("a model error fires StopFailure in place of Stop", async () => {
      hooks({ Stop: on("", record), StopFailure: on("", record) });
      await rig.host.send("go", Array(12).fill({ status: 400, text: "scripted" }));
      await expect.poll(log).toMatchObject([{ hook_event_name: "StopFailure", error: "unknown" }]);
    });

    test("asyncRewake wakes the model on exit 2", async () => {
      hooks({ PostToolUse: on("Bash", run("echo REVIEW-FINDING >&2; exit 2", { asyncRewake: true })) });
      await rig.host.send("go", [bash("true")]);
      await expect.poll(() => rig.model.requests.at(-1)?.conversation).toContain("REVIEW-FINDING");
    });
  });

  describe("subagents", () => {
    test("SubagentStart's context goes to the subagent alone", async () => {
      hooks({
        SubagentStart: on("demo:helper", record, specific("SubagentStart", { additionalContext: "SUB-CONTEXT" })),
        UserPromptSubmit: on("", record),
      });
      const { requests } = await rig.host.send("go", [delegate]);
      expect(requests.map(({ text }) => text.includes("SUB-CONTEXT"))).toEqual([false, true, false]);
      expect(log()).toMatchObject([{ prompt: "go" }, { hook_event_name: "SubagentStart", agent_type: "demo:helper" }]);
    });

    test("SubagentStop continues the subagent, and the parent gets its last answer", async () => {
      hooks({ SubagentStop: on("demo:helper", record, blockOnce("CHECK-AGAIN")), Stop: on("", record) });
      const { requests, last } = await rig.host.send("go", [delegate, "SUB-DRAFT", "SUB-FINAL"]);
      expect(requests[2]!.system).toContain("HELPER-PROMPT");
      expect(requests[2]!.conversation).toContain("CHECK-AGAIN");
      expect(last.toolResults[0]).toContain("SUB-FINAL");
      expect(log().map(({ hook_event_name }) => hook_event_name)).toEqual(["SubagentStop", "SubagentStop", "Stop"]);
      expect(rig.sandbox.read(log()[1].agent_transcript_path)).toContain("SUB-FINAL");
    });
  });

  describe("compaction", () => {
    test("it fires its three events, and their text reaches the summary and the next turn", async () => {
      hooks({
        PreCompact: on("manual", record, run("echo KEEP-THE-TODOS")),
        SessionStart: on("compact", record, run("echo AFTER-COMPACT")),
        PostCompact: on("", record),
      });
      const session = await rig.host.session();
      await session.send("one");
      await session.send("two");
      await session.compact();
      expect(rig.model.sideRequests.at(-1)!.text).toContain("KEEP-THE-TODOS");
      await expect.poll(log).toMatchObject([
        { hook_event_name: "PreCompact", trigger: "manual" },
        { hook_event_name: "SessionStart", source: "compact" },
        { hook_event_name: "PostCompact", trigger: "manual", compact_summary: expect.stringContaining("Summary.") },
      ]);
      expect((await session.send("three")).last.text).toContain("AFTER-COMPACT");
    });

    test("PreCompact cancels it, and the session goes on", async () => {
      hooks({ PreCompact: on("", refuse("NO-COMPACTION")), PostCompact: on("", record) });
      const session = await rig.host.session();
      await session.send("EARLY-TEXT");
      await session.send("two");
      await session.compact();
      expect(rig.model.sideRequests).toEqual([]);
      expect((await session.send("three")).last.conversation).toContain("EARLY-TEXT");
      expect(log()).toEqual([]);
    });
  });

  describe("handlers", () => {
    async function serve(status: number, reply: object) {
      const received: any[] = [];
      const server = createServer(async (request, response) => {
        received.push({ headers: request.headers, body: await json(request) });
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void server.close());
      return { received, url: `http://127.0.0.1:${(server.address() as any).port}/hook` };
    }
    const deny = {
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "deny",
        permissionDecisionReason: "BY-HTTP",
      },
    };

    /** Claude Code takes an agent hook's answer through a tool. */
    const judge = (verdict: object) => (request: ModelRequest) => {
      // Claude quotes the hook's prompt in the denial, which the main thread then sends.
      if (!request.text.includes("JUDGE-THIS") || request.toolResults.join().includes("JUDGE-THIS")) return undefined;
      const isByTool = request.tools.includes("StructuredOutput") && request.toolResults.length === 0;
      return isByTool ? call("StructuredOutput", { ...verdict }) : JSON.stringify(verdict);
    };

    const judged = () => rig.model.sideRequests.find(({ text }) => text.includes("JUDGE-THIS"))!;

    test("http gets the payload and the allowed variables, and its reply is the output", async () => {
      const { url, received } = await serve(200, deny);
      const headers = { "x-lang": "${LANG}", "x-home": "[$HOME]" };
      hooks({ PreToolUse: on("Bash", { type: "http", url, headers, allowedEnvVars: ["LANG"] }) });
      const turn = await rig.host.send("go", [bash("touch by-http")]);
      expect(exists("by-http")).toBe(false);
      expect(turn.last.toolResults[0]).toContain("BY-HTTP");
      expect(received).toMatchObject([
        { headers: { "x-lang": "C.UTF-8", "x-home": "[]" }, body: { tool_name: "Bash" } },
      ]);
    });

    test("an http error does not block", async () => {
      hooks({ PreToolUse: on("Bash", { type: "http", url: (await serve(500, deny)).url }) });
      await rig.host.send("go", [bash("touch despite-500")]);
      expect(exists("despite-500")).toBe(true);
    });

    test("a prompt hook asks the model about the payload, and its no blocks", async () => {
      hooks({
        PreToolUse: on("Bash", { type: "prompt", prompt: "JUDGE-THIS $ARGUMENTS", continueOnBlock: true }),
        Stop: on("", record),
      });
      rig.model.aside = judge({ ok: false, reason: "MODEL-SAYS-NO" });
      const turn = await rig.host.send("go", [bash("touch judged")]);
      expect(exists("judged")).toBe(false);
      expect(judged().text).toContain("touch judged");
      expect(turn.last.toolResults[0]).toContain("MODEL-SAYS-NO");
      expect(log()).toHaveLength(1);
    });

    test("a prompt hook on Stop sees the conversation, and its yes ends the turn", async () => {
      hooks({ Stop: on("", { type: "prompt", prompt: "JUDGE-THIS" }) });
      rig.model.aside = judge({ ok: true, reason: "Fine." });
      const turn = await rig.host.send("TYPED-EARLIER");
      expect(turn.requests).toHaveLength(1);
      expect(judged().text).toContain("TYPED-EARLIER");
    });

    test("an agent hook has tools, and its no blocks", async () => {
      hooks({ PreToolUse: on("Bash", { type: "agent", prompt: "JUDGE-THIS $ARGUMENTS" }) });
      rig.model.aside = judge({ ok: false, reason: "AGENT-SAYS-NO" });
      await rig.host.send("go", [bash("touch inspected")]);
      expect(exists("inspected")).toBe(false);
      const { tools } = judged();
      if (kind === "claude") expect(tools).toContain("Read");
      else expect(tools.toSorted()).toEqual(["glob", "grep", "read"]);
    });
  });

  test("disableAllHooks in Claude's settings stops them all", async () => {
    hooks({ PreToolUse: on("Bash", refuse("NO")), Stop: on("", record) });
    const before = rig.sandbox.read("home/.claude/settings.json");
    onTestFinished(() => rig.sandbox.write({ "home/.claude/settings.json": before }));
    rig.sandbox.write({ "home/.claude/settings.json": { ...JSON.parse(before), disableAllHooks: true } });
    await rig.host.send("go", [bash("touch unhooked")]);
    expect([exists("unhooked"), log()]).toEqual([true, []]);
  });
});
