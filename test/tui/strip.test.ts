// The features beside the prompt, apart from the queue.
import { describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { call, type ModelRequest } from "../harness/model.ts";
import { held } from "../harness/terminal-rig.ts";
import { useTerminal } from "./use-terminal.ts";

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  let rewrite: (request: ModelRequest) => string | Promise<any>;
  const rig = useTerminal(kind, ({ sandbox, model }) => {
    sandbox.configureOpenCode(model.url, { permission: { bash: "ask" } });
    sandbox.write({ "project/notes.txt": "The attached secret is 7431." });
    rig.configure({ enchanter: { settings: { model: "mock/other" } } });
    model.aside = (request) => (request.model === "other" ? rewrite(request) : undefined);
  });

  test("the token rate is live while a reply streams, and then its average", async () => {
    await rig.newSession([{ text: "word ".repeat(3000), wordDelayMs: 20 }, "Short."]);
    await rig.tui.submit("talk");
    await rig.tui.see(/\d tok\/s +\+ queue +─✦ +○ auto-approve/);
    await rig.interrupt();
    await rig.idle();
    await rig.tui.submit("be brief");
    await rig.tui.see("Short.", /\d tok\/s avg +\+ queue/);
  });

  test("auto-approve covers a subagent, but not another session, and answers once", async () => {
    const subagent = call("Agent", { subagent_type: "general", prompt: "child work" });
    await rig.newSession([
      subagent,
      call("Bash", { command: "touch child" }),
      "Child done.",
      call("Bash", { command: "touch parent" }),
      "Family done.",
    ]);
    await rig.tui.click("○ auto-approve");
    await rig.tui.see("● auto-approve");
    await rig.tui.submit("delegate");
    await rig.tui.see("Family done.");
    expect([rig.sandbox.exists("project/child"), rig.sandbox.exists("project/parent")]).toEqual([true, true]);

    await rig.newSession([call("Bash", { command: "touch stranger" }), "Stranger done."]);
    await rig.tui.see("○ auto-approve");
    await rig.tui.submit("try it");
    await rig.tui.see("Permission required", "asking");
    expect(rig.sandbox.exists("project/stranger")).toBe(false);

    await rig.tui.command("Auto-approve: switch on");
    await rig.tui.see("Stranger done.");
    await rig.tui.command("Auto-approve: switch off");
    await rig.tui.see("○ auto-approve");
  });

  test("the enchanter rewrites only the words, sends nothing, and can be undone", async () => {
    await rig.newSession();
    rewrite = () => "Read ⟦2⟧ closely,\x1b[31m then fix ⟦1⟧ please";
    await rig.tui.write("fix ");
    await rig.attachPasteAndNotes();
    await rig.tui.click("✦");
    await rig.tui.see("Read @notes.txt closely, then fix [Pasted ~3 lines] please");
    expect(rig.model.requests).toEqual([]);
    expect(rig.model.sideRequests.at(-1)).toMatchObject({ model: "other", tools: [] });

    await rig.tui.click("undo");
    await rig.tui.see("fix [Pasted ~3 lines] @notes.txt");
    await rig.tui.command("Enchanter: rewrite the draft");
    await rig.tui.see("closely", "undo");
    rig.tui.press("Enter");
    await rig.tui.see("Done.");
    await rig.tui.seeNo("undo");
    const { conversation } = rig.model.requests[0]!;
    expect(conversation).toContain("Read @notes.txt closely, then fix line one\nline two\nline three please");
    expect(conversation).toContain("The attached secret is 7431.");
  });

  test("the enchanter keeps a draft that was edited meanwhile, or when the model fails", async () => {
    const answer = held("Overwritten");
    rewrite = answer.step;
    await rig.tui.write("my words");
    await rig.tui.click("✦");
    await answer.reached();
    await rig.tui.write(" and more");
    answer.release();
    await rig.tui.see("The draft changed meanwhile", "my words and more");

    rewrite = async () => ({ status: 400, text: "Out of magic" });
    await rig.tui.click("✦");
    await rig.tui.see("Out of magic", "my words and more");
  });
});
