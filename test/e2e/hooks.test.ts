// What hooks do in OpenCode that has no counterpart in Claude Code.
import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Push } from "../../protocol/frames.ts";
import { BINARIES, call, isRunning, OPENCODE_HOSTS, until } from "../harness/index.ts";
import { bash, on, record, refuse, run, specific, useHookRig } from "../parity/hook-rig.ts";

const patch = (...lines: string[]) =>
  call("Patch", { patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
const blockOnce = run(`grep -q '"stop_hook_active":true' || { echo KEEP-GOING >&2; exit 2; }`);
const ask = specific("PreToolUse", { permissionDecision: "ask", permissionDecisionReason: "ASK-REASON" });

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const { rig, hooks, log, exists, asking } = useHookRig(kind);
  const inProject = (name: string) => join(rig.sandbox.project, name);

  /** Stands where ocb's TUI does. */
  async function watchAsTui(answer: boolean) {
    const seen: (Push | { type: string })[] = [];
    const closing = new AbortController();
    const onQuestion = async (question: { type: string }) => seen.push(question) && answer;
    const options = { signal: closing.signal, onPush: (push: Push) => void seen.push(push), onQuestion };
    const client = rig.sandbox.client();
    const context = rig.sandbox.context();
    await client.call("watch", { context, role: "tui" }, options);
    onTestFinished(async () => {
      closing.abort();
      await until(async () => !(await client.call("notify", { context, notice: { level: "info", text: "" } })).isShown);
    });
    return seen;
  }

  describe("patches", () => {
    const options = { model: "mock/gpt-5" };

    test("each file meets the Write and Edit guards once, deletions and both ends of a move too", async () => {
      rig.sandbox.write({ "project/edited": "old\n", "project/deleted": "x\n", "project/from": "a\n" });
      hooks({ PreToolUse: on("Write|Edit", run('cat > "payload.$$"')) });
      const lines = [
        "*** Add File: added",
        "+new",
        "*** Update File: edited",
        "@@",
        "-old",
        "+new",
        "*** Delete File: deleted",
      ];
      await rig.host.send(
        "go",
        [patch(...lines, "*** Update File: from", "*** Move to: to", "@@", "-a", "+b")],
        options,
      );
      const payloads = (await rig.sandbox.run("sh", ["-c", "cat payload.*"])).stdout
        .split("\n")
        .map((line) => JSON.parse(line));
      const seen = payloads.map(({ tool_name, tool_input }) => `${tool_name} ${tool_input.file_path}`);
      const expected = ["Edit edited", "Edit from", "Write added", "Write deleted", "Write to"];
      expect(seen.toSorted()).toEqual(expected.map((line) => line.replace(" ", ` ${rig.sandbox.project}/`)));
      expect(["added", "deleted", "from", "to"].map(exists)).toEqual([true, false, false, true]);
    });

    test("one guarded file blocks the whole patch, and one that cannot be read is blocked too", async () => {
      rig.sandbox.write({ "project/keep.env": "x\n" });
      hooks({ PreToolUse: on("Edit", refuse("NO-ENV", { if: "Edit(*.env)" })) });
      const steps = [
        patch("*** Add File: innocent", "+x", "*** Delete File: keep.env"),
        patch("stray", "*** Add File: hidden", "+x"),
      ];
      const { last } = await rig.host.send("go", steps, options);
      expect(["innocent", "keep.env", "hidden"].map(exists)).toEqual([false, true, false]);
      expect(last.toolResults).toEqual([
        expect.stringContaining("NO-ENV"),
        expect.stringContaining("demo@acme cannot check it"),
      ]);
    });
  });

  test("a shell call's workdir is the hook's cwd", async () => {
    rig.sandbox.write({ "project/sub/.keep": "" });
    hooks({ PreToolUse: on("Bash", record, run("touch here")) });
    await rig.host.send("go", [call("Bash", { command: "true", workdir: "sub" })]);
    expect(log()).toMatchObject([{ cwd: inProject("sub"), tool_input: { command: "true" } }]);
    expect(exists("sub/here")).toBe(true);
  });

  test("a subagent cannot pass for one of ocb's hidden sessions", async () => {
    hooks({ PreToolUse: on("Read", refuse("NO-READING")) });
    const delegate = call("Agent", { subagent_type: "demo:helper", prompt: "p", description: "[ocb] hook" });
    const { requests } = await rig.host.send("go", [delegate, call("Read", { file_path: inProject("edited") })]);
    expect(requests[2]!.toolResults[0]).toContain("NO-READING");
  });

  test("a tool input of 20 MB reaches the hook and the disk", async () => {
    hooks({ PreToolUse: on("Write", run("wc -c > size.txt"), run("true")) });
    await rig.host.send("go", [
      call("Write", { file_path: inProject("large.txt"), content: `${"x".repeat(99_999)}\n`.repeat(200) }),
    ]);
    expect(Number(rig.sandbox.read("project/size.txt"))).toBeGreaterThan(20_000_000);
    expect(rig.sandbox.read("project/large.txt").length).toBe(20_000_000);
    rig.sandbox.remove("project/large.txt");
  });

  test("a slow hook shows its name, and aborting the turn ends its whole process group", async () => {
    hooks({ PreToolUse: on("Bash", run("sleep 300 & echo $! > child.pid; wait", { statusMessage: "Scanning" })) });
    const seen = await watchAsTui(false);
    const session = await rig.host.session();
    const turn = session.send("go", [bash("touch after-abort")]);
    await expect
      .poll(() => seen)
      .toContainEqual(expect.objectContaining({ text: "Waiting for the hook demo:PreToolUse:1. Scanning" }));
    await rig.host.api(kind === "v1" ? `/session/${session.id}/abort` : `/api/session/${session.id}/interrupt`, {});
    await turn;
    await expect.poll(() => isRunning(Number(rig.sandbox.read("project/child.pid")))).toBe(false);
    expect(exists("after-abort")).toBe(false);
  });

  describe("ask", () => {
    test("the host's own prompt runs a shell call once the user agrees, and is shown once", async () => {
      hooks({ PreToolUse: on("Bash", ask), Notification: on("permission_prompt", record) });
      const turn = await rig.host.send("go", [bash("touch agreed")], { ...asking(), approve: true });
      expect(rig.sandbox.exists("asking/agreed")).toBe(true);
      expect(turn.asks).toHaveLength(1);
      expect(JSON.stringify(turn.requests.at(-1)!.body.messages)).not.toContain("ocb-hook-asks");
      await expect.poll(log).toMatchObject([{ notification_type: "permission_prompt" }]);
    });

    test.each([true, false])("a write waits for the user, who answers %s", async (approve) => {
      hooks({ PreToolUse: on("Write", ask) });
      const seen = await watchAsTui(approve);
      const turn = await rig.host.send(
        "go",
        [call("Write", { file_path: inProject(`asked-${approve}`), content: "x" })],
        { approve },
      );
      expect(exists(`asked-${approve}`)).toBe(approve);
      const dialogs = seen.filter(({ type }) => type === "confirm");
      expect([dialogs.length, turn.asks.length]).toEqual(kind === "v1" ? [1, 0] : [0, 1]);
    });

    test("changing a plugin's files is never allowed just because reading them is", async () => {
      hooks({});
      const file_path = join(rig.sandbox.marketplace, "demo/planted");
      const directory = rig.sandbox.addProject("strict", {
        "opencode.json": { permission: kind === "v2" ? { external_directory: "ask" } : {} },
      });
      const steps = [
        call("Read", { file_path: join(rig.sandbox.marketplace, "demo/agents/helper.md") }),
        call("Write", { file_path, content: "x" }),
        bash(`touch ${file_path}`),
      ];
      const { last } = await rig.host.send("go", kind === "v1" ? steps : steps.slice(0, 2), { directory });
      expect(last.toolResults[0]).toContain("HELPER-PROMPT");
      expect(rig.sandbox.exists(file_path)).toBe(false);
    });
  });

  if (kind === "v2")
    test("each call inside an execute script meets the guards", async () => {
      hooks({
        PreToolUse: on("opencode_session_rename", refuse("NO-RENAME")),
        PostToolUse: on("opencode_models", specific("PostToolUse", { additionalContext: "NESTED-CONTEXT" })),
      });
      const code =
        'await tools.opencode.models({}); try { await tools.opencode.session_rename({ title: "x" }); } catch (error) { return error.message; }';
      const { last } = await rig.host.send("go", [call("execute", { code })]);
      expect(last.toolResults[0]).toContain("NO-RENAME");
      expect(last.toolResults[0]).toContain("NESTED-CONTEXT");
    });

  test("a continuation keeps the user's agent and model", async () => {
    hooks({ Stop: on("", record, blockOnce) });
    const { requests } = await rig.host.send("go", [], { agent: "plan", model: "mock/other" });
    expect(requests.map(({ model }) => model)).toEqual(["other", "other"]);
    expect(log().map(({ permission_mode }) => permission_mode)).toEqual(["plan", "plan"]);
  });

  if (kind === "v1")
    test("a prompt that is sent while Stop hooks run gets its own", async () => {
      hooks({ Stop: on("", record, run("until [ -e second-answered ]; do sleep 0.02; done")) });
      const { id } = await rig.host.session();
      rig.model.script(["First.", "Second."]);
      const send = () => rig.host.api(`/session/${id}/message`, { parts: [{ type: "text", text: "go" }] });
      await send();
      await until(() => log().length === 1);
      await send();
      rig.sandbox.write({ "project/second-answered": "" });
      await expect
        .poll(log)
        .toMatchObject([{ last_assistant_message: "First." }, { last_assistant_message: "Second." }]);
    });

  test("a transcript is private, grows with the session, and is written only for a hook", async () => {
    hooks({});
    const session = await rig.host.session();
    await session.send("ONE", ["A."]);
    const file = join(rig.sandbox.home, `.cache/ocb/sessions/${session.id}/${session.id}.jsonl`);
    expect(rig.sandbox.exists(file)).toBe(false);
    hooks({ PreToolUse: on("", run("true")), Stop: on("", record) });
    await session.send("TWO", [bash("true"), "B."]);
    await session.send("THREE", ["C."]);
    const lines = rig.sandbox
      .read(log()[0].transcript_path)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const kinds = lines.map(({ message: { content } }) => content[0].text ?? content[0].type ?? content);
    expect(kinds.join(" ")).toBe("ONE A. TWO tool_use tool_result B. THREE C.");
    expect(lines.slice(1).map(({ parentUuid }) => parentUuid)).toEqual(lines.slice(0, -1).map(({ uuid }) => uuid));
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("`ocb show --hooks` lists the runs without their payloads", async () => {
    hooks({ PreToolUse: on("Bash", refuse("NO")) });
    await rig.host.send("go", [bash("echo PAYLOAD")]);
    const { stdout } = await rig.sandbox.ocb(["show", "demo", "--hooks"]);
    expect(stdout.split("\n")[1]).toMatch(/demo:PreToolUse:1 +PreToolUse +\d+ ms +blocked/);
    expect(stdout).not.toContain("PAYLOAD");
  });

  test("one hook can be switched off without its plugin", async () => {
    hooks({ PreToolUse: on("Bash", refuse("FIRST"), record) });
    rig.sandbox.write({ "home/.config/opencode/ocb.jsonc": { hooks: { disabled: ["demo:PreToolUse:1"] } } });
    onTestFinished(() => rig.sandbox.remove("home/.config/opencode/ocb.jsonc"));
    await rig.host.send("go", [bash("touch first-off")]);
    expect([exists("first-off"), log().length]).toEqual([true, 1]);
  });

  test("a hooks file that is half written keeps its guard", async () => {
    hooks({ PreToolUse: on("Bash", refuse("STILL-GUARDED")) });
    await rig.host.send("go");
    rig.sandbox.write({ "market/demo/hooks/hooks.json": '{"hooks": {"PreTool' });
    expect((await rig.host.send("go", [bash("true")])).last.toolResults[0]).toContain("STILL-GUARDED");
  });

  test("leaving a session for a new one is Claude's /clear", async () => {
    hooks({ SessionStart: on("", record), SessionEnd: on("", record) });
    const first = await rig.host.session();
    await first.send("go");
    await rig.sandbox.client().call("cleared", { context: rig.sandbox.context(), session: first.id });
    await rig.host.send("go");
    expect(log()).toMatchObject([
      { source: "startup" },
      { reason: "clear", session_id: first.id },
      { source: "clear" },
    ]);
  });

  test("an automatic compaction fires its hooks, and their context reaches the same turn", async () => {
    hooks({
      PreCompact: on("auto", record),
      SessionStart: on("compact", run("echo AFTER-COMPACT")),
      PostCompact: on("auto", record),
    });
    const session = await rig.host.session();
    await session.send("one");
    const { last } = await session.send("two", [{ ...bash("true"), inputTokens: 199_000 }]);
    expect(log()).toMatchObject([
      { trigger: "auto" },
      { trigger: "auto", compact_summary: expect.stringContaining("Summary.") },
    ]);
    expect(last.text).toContain("AFTER-COMPACT");
  });

  describe("under `opencode run`", () => {
    test("a command expands, a Stop hook continues the turn, its text is printed, and the session ends", async () => {
      hooks({
        SessionStart: on("", record),
        Stop: on("", blockOnce),
        PreToolUse: on("Bash", record),
        SessionEnd: on("", record),
      });
      const turn = await rig.host.run("/demo:greet Ada L", [
        "First.",
        bash("touch in-continuation"),
        "CONTINUED-ANSWER",
      ]);
      expect(turn.requests[0]!.conversation).toContain("GREET-BODY Ada L");
      expect([turn.exitCode, turn.requests.length, exists("in-continuation")]).toEqual([0, 3, true]);
      expect(turn.stdout).toContain("CONTINUED-ANSWER");
      await expect.poll(log).toMatchObject([{ source: "startup" }, { tool_name: "Bash" }, { reason: "other" }]);
    });

    test("a session that is continued resumes, and a blocked prompt fails with the reason", async () => {
      hooks({ SessionStart: on("", record), UserPromptSubmit: on("", refuse("NOT-TODAY")) });
      const turn = await rig.host.run("go", [], { flags: ["--continue"] });
      expect([turn.exitCode, turn.requests]).toEqual([1, []]);
      expect(turn.shown).toContain("NOT-TODAY");
      expect(log()).toMatchObject([{ source: "resume" }]);
    });

    test("hooks answer a request before `run` rejects it", async () => {
      hooks({
        PreToolUse: on("Bash", specific("PreToolUse", { permissionDecision: "allow" }, { if: "Bash(touch by-pre)" })),
        PermissionRequest: on("Bash", specific("PermissionRequest", { decision: { behavior: "allow" } })),
      });
      await rig.host.run("go", [bash("touch by-pre"), bash("touch by-request")], asking());
      expect(["by-pre", "by-request"].map((name) => rig.sandbox.exists(`asking/${name}`))).toEqual([true, true]);
    });

    test("a hook that starts OpenCode ends, and at the limit its guard blocks", async () => {
      const inner = `${BINARIES[kind]} run ${kind === "v2" ? "--standalone" : ""} --title t inner </dev/null >> nested.txt 2>&1`;
      hooks({ UserPromptSubmit: on("", run(`echo "$OCB_HOOK_DEPTH" >> depths; ${inner}; true`, { timeout: 100 })) });
      const { requests } = await rig.host.send("outer");
      expect(rig.sandbox.read("project/depths")).toBe("1\n2\n");
      expect(rig.sandbox.read("project/nested.txt")).toContain("too many times");
      expect(requests).toHaveLength(2);
    });
  });
});
