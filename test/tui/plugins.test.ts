// The plugins panel, and where hooks meet the TUI.
import { describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { call } from "../harness/model.ts";
import { held } from "../harness/terminal-rig.ts";
import { useTerminal } from "./use-terminal.ts";

/** Runs `action` when the hook's input holds `word`. */
const hookOn = (word: string, action: string, matcher?: string) => [
  { matcher, hooks: [{ type: "command", command: `if grep -q '${word}'; then ${action}; fi` }] },
];
const print = (output: object) => `printf %s '${JSON.stringify(output)}'`;
const ask = { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason: "That one is risky." };

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const rig = useTerminal(kind, async ({ sandbox, model }) => {
    sandbox.configureOpenCode(model.url, { permission: { bash: "ask" } });
    const hooks = {
      UserPromptSubmit: hookOn("notify me", print({ systemMessage: "Mind \x1b]2;hijacked\x07the gap" })),
      PreToolUse: hookOn("risky", print({ hookSpecificOutput: ask })),
      Stop: hookOn("Stopping early", print({ decision: "block", reason: "Keep going" })),
      SessionEnd: hookOn("clear", `touch ${sandbox.root}/cleared`),
    };
    await sandbox.install({
      guard: { "hooks/hooks.json": { hooks } },
      review: { "commands/diff.md": "---\ndescription: Review the diff\n---\nReview.", ".mcp.json": "{ broken" },
    });
    sandbox.write({
      "project/risky.txt": "The risky contents.",
      "project/.agents/ocb.jsonc": { extraPluginDirs: { local: "./local" } },
      "project/.agents/local/.claude-plugin/plugin.json": { name: "local" },
    });
  });

  test("a hook's notice shows as text, and stays in the panel", async () => {
    await rig.newSession();
    await rig.tui.submit("notify me");
    await rig.tui.see("Mind the gap");
    await rig.tui.seeNo("Mind the gap");
    await rig.tui.click(/\d notices?/);
    await rig.tui.see(/Notices +esc/, "Mind the gap");
    await rig.tui.dismiss("Mind the gap");
    expect(rig.tui.tmux("display-message", "-p", "#{pane_title}")).not.toContain("hijacked");
  });

  test("the panel shows a plugin's components and problems, and switches it off", async () => {
    await rig.tui.see("1 error");
    await rig.tui.click(/2 of \d on/);
    await rig.tui.click("review@acme");
    await rig.tui.see("1 command", "review:diff · Review the diff", "1 problem", "not valid JSON");
    rig.tui.press("Right", "Enter");
    await rig.tui.see(/Plugins +esc/, /1 of \d on/);
    const { plugins } = JSON.parse((await rig.sandbox.ocb(["list", "--json"])).stdout);
    expect(plugins.find(({ id }: any) => id === "review@acme").enabled).toBe(false);

    await rig.tui.click("Daemon");
    const { pid } = JSON.parse((await rig.sandbox.daemon(["status", "--json"])).stdout);
    await rig.tui.see(`process ${pid}`);
    await rig.tui.dismiss(`process ${pid}`);
  });

  test("trust shows what it switches on, and reload hands that to the host", async () => {
    rig.sandbox.write({ "project/.agents/local/commands/fresh.md": "---\ndescription: Brand new\n---\nBe fresh." });
    await rig.tui.click("This project is not trusted");
    await rig.tui.see("Trust this project?", /• .*local/);
    await rig.tui.click(/(?<=Cancel +)Trust/);
    await rig.tui.see(/2 of 3 on/);
    await rig.tui.command("Plugins: reload");
    rig.tui.type("/fres");
    await rig.tui.see("Brand new");
    rig.tui.press("BSpace", "BSpace", "BSpace", "BSpace", "BSpace");
    await rig.tui.seeNo("Brand new");
  });

  test("a hook's ask reaches the user even under auto-approve", async () => {
    const read = call("Read", { file_path: `${rig.sandbox.project}/risky.txt` });
    await rig.newSession([
      call("Bash", { command: "touch safe" }),
      call("Bash", { command: "touch risky" }),
      read,
      "Asked twice.",
    ]);
    await rig.tui.click("○ auto-approve");
    await rig.tui.see("● auto-approve");
    await rig.tui.submit("go");
    await rig.tui.see("Allow once", "touch risky");
    expect([rig.sandbox.exists("project/safe"), rig.sandbox.exists("project/risky")]).toEqual([true, false]);
    await rig.tui.click("Allow once");
    await expect.poll(() => rig.model.requests).toHaveLength(3);
    await rig.tui.see("That one is risky.");
    await rig.tui.click("Allow once");
    await rig.tui.see("Asked twice.");
    expect(rig.model.requests[3]!.toolResults.at(-1)).toContain("The risky contents.");
  });

  test.runIf(kind === "v1")("Enter denies in ocb's own dialog", async () => {
    await rig.idle();
    rig.model.script([call("Read", { file_path: `${rig.sandbox.project}/risky.txt` }), "Was denied."]);
    await rig.tui.submit("once more");
    await rig.tui.see(/Deny +Allow once/);
    rig.tui.press("Enter");
    await rig.tui.see("Was denied.");
    expect(rig.model.requests[1]!.toolResults.at(-1)).not.toContain("The risky contents.");
  });

  test("/new ends the session, and a Stop hook continues before the queue does", async () => {
    rig.sandbox.remove("cleared");
    const turn = held("Stopping early");
    await rig.newSession([turn.step, "Really finished.", "Draft done."]);
    await expect.poll(() => rig.sandbox.exists("cleared")).toBe(true);
    await rig.tui.submit("work");
    await turn.reached();
    await rig.enqueue("queued draft", "1 queued");
    turn.release();
    await rig.tui.see("Draft done.");
    expect(rig.prompts()).toEqual(["work", expect.stringContaining("Keep going"), "queued draft"]);
  });

  test("after a compaction the queue has the next turn", async () => {
    const turn = held({ ...call("Glob", { pattern: "*.txt" }), inputTokens: 199_000 });
    await rig.newSession([turn.step, "Draft done."]);
    await rig.tui.submit("fill the context");
    await turn.reached();
    await rig.enqueue("after compaction", "1 queued");
    turn.release();
    await rig.tui.see("Draft done.");
    expect(rig.prompts()).toEqual(["fill the context", "after compaction"]);
  });

  test("a daemon that is down shows, and can be started", async () => {
    await rig.idle();
    await rig.sandbox.daemon(["stop"]);
    await rig.tui.click("start it");
    await rig.tui.see("● daemon", /\d of \d on/);
  });
});
