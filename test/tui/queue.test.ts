import { describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { held } from "../harness/terminal-rig.ts";
import { useTerminal } from "./use-terminal.ts";

describe.each(OPENCODE_HOSTS)("the queue on %s", (kind) => {
  const rig = useTerminal(kind, ({ sandbox }) =>
    sandbox.write({
      "project/notes.txt": "The attached secret is 7431.",
      "home/.config/opencode/commands/greet.md": "---\ndescription: Greets\n---\nSay hello to $ARGUMENTS",
    }),
  );

  async function pausedSession() {
    await rig.newSession();
    await rig.tui.command("Queue: pause");
    await rig.tui.see("0 paused");
  }

  test("drains in order, one draft a turn, and leaves a half-typed prompt alone", async () => {
    const turn = held("Long one done.");
    await rig.newSession([turn.step, "First done.", "Second done.", "Third done."]);
    await rig.tui.submit("long task");
    await turn.reached();
    await rig.enqueue("first draft", "1 queued");
    await rig.enqueue("second draft", "2 queued");
    await rig.tui.write("third draft");
    await rig.tui.command("Queue: add the draft");
    await rig.tui.see("3 queued", "Waiting for the running turn");
    await rig.tui.write("half typed");
    turn.release();
    await rig.tui.see("Third done.", /┃ +half typed/);
    await rig.tui.seeNo("queued");
    expect(rig.prompts()).toEqual(["long task", "first draft", "second draft", "third draft"]);

    await rig.idle();
    await rig.tui.submit(" and finished");
    await expect.poll(() => rig.prompts().at(-1)).toBe("half typed and finished");
  });

  test("sends a paste's real text and a mentioned file, with the model just picked", async () => {
    await pausedSession();
    await rig.tui.write("日本語 ");
    await rig.attachPasteAndNotes();
    await rig.tui.click("+ queue");
    await rig.tui.click("1 paused");
    await rig.tui.click("text · 1 file");
    await rig.tui.see("Move to the prompt");
    expect(rig.tui.shows("Edit")).toBe(false);
    await rig.tui.dismiss("Move to the prompt");

    await rig.tui.command("Switch model");
    await rig.tui.see("Select model");
    await rig.tui.submit("other");
    if (kind === "v2") await rig.tui.click("high");
    await rig.tui.seeNo(/Select (model|variant)/);
    await rig.tui.see(/Build · other/);
    await rig.tui.click("resume");
    await rig.tui.see("Done.");
    const [request] = rig.model.requests;
    expect([request!.model, request!.body.reasoning_effort]).toEqual(["other", kind === "v2" ? "high" : undefined]);
    expect(request!.conversation).toContain("日本語 line one\nline two\nline three @notes.txt");
    expect(request!.conversation).toContain("The attached secret is 7431.");
  });

  test("drafts can be edited, reordered, removed and taken back", async () => {
    await pausedSession();
    for (const [index, text] of ["alpha", "beta", "gamma", "delta"].entries())
      await rig.enqueue(text, `${index + 1} paused`);
    for (const [draft, action, result] of [
      ["gamma", "Move up", "2. gamma"],
      ["beta", "Remove", "3. delta"],
      ["delta", "Move to the prompt", /┃ +delta/],
      ["alpha", "Edit", "Edit the draft"],
    ] as const) {
      await rig.tui.click(draft);
      await rig.tui.click(action);
      await rig.tui.see(result);
    }
    await rig.tui.submit("-edited");
    await rig.tui.see("1. alpha-edited");
    await rig.tui.command("Queue: resume");
    await expect.poll(() => rig.prompts()).toEqual(["alpha-edited", "gamma"]);
    await rig.idle();
    rig.tui.press("C-c");
    await rig.tui.seeNo("delta");
  });

  test("a failed or interrupted turn pauses it", async () => {
    const [failing, interrupted] = [held({ status: 400, text: "No such luck" }), held()];
    await rig.newSession([failing.step, interrupted.step, "Last done."]);
    await rig.tui.submit("doomed");
    await failing.reached();
    await rig.enqueue("next one", "1 queued");
    await rig.enqueue("last one", "2 queued");
    failing.release();
    await rig.tui.see("2 paused", "The last turn failed.");

    await rig.tui.click("resume");
    await interrupted.reached();
    await rig.tui.see("1 queued");
    await rig.interrupt();
    await rig.tui.see("1 paused", "The last turn was interrupted.");
    expect(rig.prompts()).toEqual(["doomed", "next one"]);
  });

  test("a draft never runs as a shell command", async () => {
    await pausedSession();
    await rig.enqueue("touch ran", "1 paused");
    rig.tui.type("!");
    await rig.tui.see("Shell");
    await rig.tui.click("resume");
    await rig.tui.see(kind === "v1" ? "leave shell mode" : "Done.");
    rig.tui.press("BSpace");
    await rig.tui.see("Done.", /Build · \w+ mock/);
    expect(rig.prompts()).toEqual(["touch ran"]);
    expect(rig.sandbox.exists("project/ran")).toBe(false);
  });

  test.runIf(kind === "v1")("a draft that the prompt cannot take is parked", async () => {
    await rig.newSession();
    await rig.enqueue("exit", "1 parked");
    await rig.tui.see("Not sent");
    expect(rig.prompts()).toEqual([]);
  });

  test("a slash command runs as one", async () => {
    await rig.newSession();
    await rig.tui.write("/greet Ada");
    await rig.tui.click("+ queue");
    await expect.poll(() => rig.prompts()).toEqual(["Say hello to Ada"]);
  });

  test.runIf(kind === "v2")("OpenCode's own queue goes first", async () => {
    const turn = held();
    await rig.newSession([turn.step, "Native done.", "Ours done."]);
    await rig.tui.submit("long task");
    await turn.reached();
    await rig.enqueue("our draft", "1 queued");
    await rig.tui.write("native draft");
    rig.tui.press("C-x", "Enter");
    await rig.tui.seeNo(/┃ +native draft/);
    turn.release();
    await rig.tui.see("Ours done.");
    expect(rig.prompts()).toEqual(["long task", "native draft", "our draft"]);
  });

  test("drafts outlive the daemon and the window, and two windows send each one once", async () => {
    await pausedSession();
    await rig.enqueue("one", "1 paused");
    await rig.sandbox.daemon(["stop"]);
    await rig.enqueue("two", "2 paused");
    await rig.enqueue("three", "3 paused");
    await rig.sandbox.daemon(["stop"]);
    await rig.restart();
    const second = await rig.openWindow(["--continue"]);
    await second.see("3 paused");

    rig.model.script(["One done.", "Two done.", "Three done."]);
    await rig.tui.click("resume");
    await expect.poll(() => rig.prompts()).toContain("three");
    for (const window of [rig.tui, second]) await window.seeNo("▼ Queue");
    expect(rig.prompts()).toEqual(["one", "two", "three"]);
  });
});
