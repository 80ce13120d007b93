import { describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { call, type Step } from "../harness/model.ts";
import { held } from "../harness/terminal-rig.ts";
import { useTerminal } from "./use-terminal.ts";

const verdict = (status: string, nextPrompt?: string) =>
  JSON.stringify({ status, confidence: 0.9, reason: `It is ${status}.`, nextPrompt, evidence: ["The log says so."] });

const QUESTION = call("question", {
  questions: [{ question: "Which colour?", header: "Colour", options: [{ label: "Red", description: "Warm" }] }],
});

describe.each(OPENCODE_HOSTS)("Goal on %s", (kind) => {
  let verdicts: string[] = [];
  const rig = useTerminal(kind, ({ sandbox, model }) => {
    sandbox.configureOpenCode(model.url, { permission: { bash: "ask" } });
    rig.configure({ autopilot: { settings: { model: "mock/other", maxTurns: 2, cooldownMs: 100 } } });
    model.aside = (request) => (request.model === "other" ? (verdicts.shift() ?? verdict("complete")) : undefined);
  });
  const audits = () => rig.model.sideRequests.filter(({ model }) => model === "other");

  async function setGoal(objective: string, policy = "approve permissions, leave") {
    await rig.tui.click("set a goal");
    await rig.tui.see("Ask policy: auto");
    await rig.tui.submit(objective);
    await rig.tui.click(policy);
  }

  async function start(script: Step[], answers: string[], policy?: string) {
    await rig.newSession(script);
    verdicts = answers;
    await setGoal("make it green", policy);
  }

  test("runs to complete, approving permissions, with an auditor that has no tools", async () => {
    await start(
      [call("Bash", { command: "echo made-$((6*7))" }), "Half way.", "All green."],
      [verdict("continue", "Fix the rest"), verdict("complete")],
    );
    await rig.tui.see(/Goal +complete/, "Turn 2/2", "All green.");
    expect(rig.prompts()).toEqual([
      "Goal: make it green",
      "Goal: make it green",
      "Next step: Fix the rest\n\nGoal: make it green",
    ]);
    expect(audits().map(({ tools }) => tools)).toEqual([[], []]);
    expect(audits()[0]!.conversation).toMatch(/make it green.*made-42.*Half way\./s);

    await rig.tui.command("Goal: audit log");
    await rig.tui.see(
      "After turn 2",
      "complete (90%)",
      "• The log says so.",
      "Next step: Fix the rest",
      "Latest audit prompt",
    );
    rig.tui.press("Enter");
    await rig.tui.seeNo("Goal audit log");
    await rig.tui.click("clear");
    await rig.tui.see("set a goal");
  });

  test("stops at its turn cap, and gets more turns on resume", async () => {
    await start([], [verdict("continue", "Again"), verdict("continue", "Once more"), verdict("continue", "Last")]);
    await rig.tui.see(/Goal +out of turns/, "Turn 2/2");
    expect(rig.prompts()).toHaveLength(2);
    await rig.tui.click("resume");
    await rig.tui.see(/Goal +complete/, "Turn 3/4");
    expect(rig.prompts()[2]).toContain("Next step: Last");
  });

  test("pauses on a bad answer from the auditor", async () => {
    await start([], ['{"status":"continue","confidence":"high"}']);
    await rig.tui.see(/Goal +paused/, '"confidence"');
    expect(rig.prompts()).toHaveLength(1);
  });

  test("the manual policy leaves a permission to the user", async () => {
    await start([call("Bash", { command: "touch manual" })], [], "leave both to you");
    await rig.tui.see("Permission required", "Waiting for your answer", "asks: manual");
    expect(rig.sandbox.exists("project/manual")).toBe(false);
    await rig.tui.click("Allow once");
    await rig.tui.see(/Goal +complete/);
  });

  test("auto leaves a question to the user, and aggressive rejects it", async () => {
    await start([QUESTION], []);
    await rig.tui.see("Which colour?", "Waiting for your answer");
    await rig.tui.click("Red");
    await rig.tui.see(/Goal +complete/);

    await start([QUESTION, "Chose myself."], [verdict("continue", "Choose yourself")], "reject questions");
    await rig.tui.see("Chose myself.", /Goal +complete/);
  });

  test("waits for the queue, and outlives the window", async () => {
    await rig.newSession();
    verdicts = [];
    await rig.tui.command("Queue: pause");
    await rig.enqueue("queued first", "1 paused");
    await setGoal("then this");
    await rig.tui.see("Waiting for 1 queued draft");
    await rig.restart();
    await rig.tui.see("Waiting for 1 queued draft");
    await rig.tui.command("Queue: resume");
    await rig.tui.see(/Goal +complete/);
    expect(rig.prompts()).toEqual(["queued first", "Goal: then this"]);
  });

  test.runIf(kind === "v2")("waits while OpenCode's own /goal is active", async () => {
    const turn = held("Native work done.");
    await rig.newSession([turn.step, JSON.stringify({ verdict: "done", reason: "Met." }), "Ours done."]);
    await rig.tui.submit("/goal native objective");
    await turn.reached();
    await setGoal("ours");
    await rig.tui.see("Turn 0/2");
    turn.release();
    await rig.tui.see(/Goal +complete/, "Ours done.");
    expect(rig.prompts().at(-1)).toBe("Goal: ours");
    expect(rig.prompts()).toHaveLength(3);
  });
});
