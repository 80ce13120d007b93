// The daemon's side of the queue and Goal, against a real daemon.
import fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { readAnswer } from "../../daemon/automation/audit.ts";
import { ownsNextTurn } from "../../daemon/automation/handlers.ts";
import { Sandbox } from "../harness/sandbox.ts";
import { USER_CONFIG } from "../harness/terminal-rig.ts";

const sandbox = new Sandbox();
sandbox.write({ [USER_CONFIG]: { plugins: { autopilot: { settings: { cooldownMs: 0 } } } } });
const client = sandbox.client();
afterAll(() => sandbox.dispose());

let session = "";
beforeEach(({ task }) => {
  session = task.id;
});

const call = (route: any, body: object = {}): Promise<any> =>
  client.call(route, { context: sandbox.context(), session, pid: process.pid, ...body });
const change = (type: string, fields = {}) => call("changeAutomation", { change: { type, ...fields } });
const add = (id: string) => change("add", { id, draft: [{ type: "text", text: id }] });
const claim = async (after: string, rest = {}) => (await call("claimDraft", { after, ...rest })).granted;
const claimGoal = async (after: string) => (await call("claimGoal", { after, transcript: "" })).granted;
const release = (granted: any, outcome: string) =>
  call("releaseClaim", { claim: granted.claim, delivery: { outcome, reason: "why" } });
const verdict = (fields = {}) =>
  JSON.stringify({ status: "continue", confidence: 0.9, reason: "r", nextPrompt: "go", ...fields });
const judge = (granted: any, text = verdict()) =>
  call("judgeGoal", { claim: granted.claim, after: "b", answer: { text } });

async function auditingGoal() {
  await change("setGoal", { objective: "win", askPolicy: "auto" });
  await release(await claimGoal("a"), "sent");
  return claimGoal("b");
}

test("of many windows one gets the draft, and an idle is continued once", async () => {
  for (const id of ["one", "one", "two"]) await add(id);
  const granted = (await Promise.all([1, 2, 3, 4].map(() => claim("a")))).filter(Boolean);
  expect(granted).toMatchObject([{ draft: [{ text: "one" }] }]);
  await expect(change("remove", { id: "one" })).rejects.toThrow("being sent");
  await release(granted[0], "sent");
  expect(await claim("a")).toBeUndefined();
  expect(await claim("b")).toMatchObject({ draft: [{ text: "two" }] });
});

test("a claim outlives the daemon", async () => {
  await add("one");
  const granted = await claim("a");
  await sandbox.daemon(["stop"]);
  expect(await claim("b")).toBeUndefined();
  await release(granted, "sent");
  expect((await call("automation")).queue).toEqual([]);
});

test.each([
  ["failed", "Not sent: why"],
  ["unknown", "Perhaps sent: why"],
])("a send that is %s parks the draft, which holds up the rest", async (outcome, parked) => {
  await add("one");
  await add("two");
  await release(await claim("a"), "deferred");
  await release(await claim("a"), outcome);
  expect((await call("automation")).queue).toMatchObject([{ id: "one", parked }, { id: "two" }]);
  expect(await claim("b")).toBeUndefined();
  await change("unpark", { id: "one" });
  expect(await claim("a")).toMatchObject({ draft: [{ text: "one" }] });
});

test("the draft of a window that died while sending is parked", async () => {
  const window = sandbox.run("sleep", ["600"]);
  await add("one");
  await claim("a", { pid: window.pid });
  window.kill();
  await window;
  expect(await call("automation")).toMatchObject({ queue: [{ parked: expect.stringContaining("Perhaps sent") }] });
});

test.each([
  ["a new draft", () => add("one")],
  ["a pause", () => change("pauseGoal")],
  ["a new goal", () => change("setGoal", { objective: "other", askPolicy: "auto" })],
])("%s during an audit keeps it from continuing", async (_, interfere) => {
  const audit = await auditingGoal();
  await interfere();
  expect(await judge(audit)).toEqual({});
});

test.each([
  [verdict({ confidence: 0.5 }), "only 50% confident"],
  [verdict({ status: "complete", confidence: 0.5 }), "only 50% confident"],
  [verdict({ status: "blocked" }), "needs you"],
  [verdict({ status: "finished" }), '"status"'],
  [verdict({ confidence: 90 }), '"confidence"'],
  [verdict({ nextPrompt: " " }), "no next step"],
  ["Looks good to me!", "not a JSON object"],
])("the answer %s pauses the goal", async (answer, note) => {
  expect(await judge(await auditingGoal(), answer)).toEqual({});
  expect((await call("automation")).goal).toMatchObject({ state: "paused", note: expect.stringContaining(note) });
});

test("any answer yields either a decision or a problem, and a fenced one is read", () => {
  const property = fc.property(
    fc.oneof(fc.string(), fc.json()),
    (answer) => Object.keys(readAnswer(answer)).length === 1,
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(readAnswer(`Here:\n\`\`\`json\n${verdict()}\n\`\`\``).decision).toMatchObject({ status: "continue" });
});

test("an objective has 1 to 4000 characters", async () => {
  const set = (objective: string) => change("setGoal", { objective, askPolicy: "auto" });
  await expect(set(" ")).rejects.toThrow("empty");
  await expect(set("x".repeat(4001))).rejects.toThrow("the limit is 4000");
  await set("😀".repeat(4000));
});

test("a goal waits out its cooldown", async () => {
  const context = {
    ...sandbox.context(),
    options: { plugins: { autopilot: { settings: { cooldownMs: 3_600_000 } } } },
  };
  await change("setGoal", { objective: "win", askPolicy: "auto" });
  await call("releaseClaim", { context, claim: (await claimGoal("a")).claim, delivery: { outcome: "sent" } });
  expect(await claimGoal("b")).toBeUndefined();
});

test("the turn after a compaction is ours only while a window would start it", async () => {
  const owns = () => ownsNextTurn(sandbox.env, session);
  await call("attend");
  expect(owns()).toBe(false);
  await auditingGoal();
  expect(owns()).toBe(true);
  await add("one");
  await change("pauseQueue");
  expect(owns()).toBe(false);
  await change("resumeQueue");
  expect(owns()).toBe(true);
  await call("attend", { session: "another" });
  expect(owns()).toBe(false);
});

test("a history file in a format with no room for ours stays as it is", async () => {
  const file = "home/.local/share/opencode/codex-usage-history.json";
  sandbox.write({ [file]: "[1, 2]" });
  const sample = { time: Date.now(), used: { Weekly: 5 } };
  await call("usageHistory", { provider: "codex", sample });
  expect(await call("usageHistory", { provider: "codex", sample })).toEqual({ samples: [sample] });
  expect(sandbox.read(file)).toBe("[1, 2]");
});
