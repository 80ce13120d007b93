// `ocb recall` and the tool route, against a real daemon and its recall process.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { RecallProcess } from "../../daemon/recall/recall-process.ts";
import { recallQuery } from "../../protocol/recall.ts";
import { PACKAGE_ROOT, Sandbox } from "../harness/sandbox.ts";
import { OpenCodeDatabase } from "./opencode-database.ts";

const sandbox = new Sandbox();
const client = sandbox.client();
const database = new OpenCodeDatabase(join(sandbox.home, ".local/share/opencode/opencode.db"), ["v1"]);
const session = database.addSession({ directory: sandbox.project, title: "Login \x1b[31mbug" });
const question = database.addMessage(session, "user", "Why does the token expire?");
const answer = database.addMessage(session, "assistant", "The Token lives for \x1b[2Jan hour.");
const elsewhere = database.addSession({ directory: sandbox.addProject("other"), title: "Elsewhere" });
for (let index = 0; index < 510; index++) database.addMessage(elsewhere, "user", `pelican ${index}`);

afterAll(async () => {
  database.sql.close();
  await sandbox.dispose();
});

const recall = (...args: string[]) => sandbox.ocb(["recall", ...args]);
const json = async (...args: string[]) => JSON.parse((await recall(...args, "--json")).stdout);

function callTool(name: string, input: Record<string, unknown>) {
  return client.call("tool", { context: sandbox.context(), session: "ses_x", message: "msg_x", name, input });
}

/** A process that has exited but that nobody has collected counts as gone. */
function isRunning(pid: number) {
  const states = execFileSync("ps", ["-A", "-o", "pid=,state="], { encoding: "utf8" });
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(states);
}

describe("ocb recall", () => {
  test("search prints hits as JSON, of this project unless --all", async () => {
    const time = Date.parse("2026-03-01T00:00:02Z");
    expect(await json("search", "TOKEN", "--role", "user")).toEqual({
      hits: [{ session, message: question, role: "user", time, snippet: "Why does the token expire?" }],
    });
    expect(await recall("search", "pelican")).toMatchObject({
      exitCode: 0,
      stdout: "",
      stderr: "Nothing found in this project. --all covers every project.",
    });
    expect(await json("search", "pelican", "--all", "--limit", "1")).toMatchObject({
      hits: [{ snippet: "pelican 509" }],
      nextOffset: 1,
    });
  });

  test.each([
    [["list"], /UPDATED.*\n.* 1 +1 +Login \uFFFD\[31mbug/],
    [["search", "hour"], /Login.*\n {2}assistant .*\n {4}The Token lives for \uFFFD\[2Jan hour\.$/],
    [["messages", session, "--order", "desc"], /assistant +The Token.*\n.*user +Why does/],
    [["message", question], /\nWhy does the token expire\?$/],
    [["context", answer, "--before", "1"], /Why does.*The Token/s],
    [["transcript", session], /Why does.*The Token/s],
  ])("%j prints text that cannot drive the terminal", async (args, expected) => {
    const { stdout, stderr } = await recall(...args);
    expect(stdout).toMatch(expected);
    expect(stdout).not.toContain("\x1b");
    expect(stderr).toBe("");
  });

  test("matches are highlighted on a terminal", async () => {
    const asTerminal = { NODE_OPTIONS: "--import=data:text/javascript,process.stdout.isTTY=true", FORCE_COLOR: "1" };
    const { stdout } = await sandbox.ocb(["recall", "search", "token"], { env: asTerminal });
    expect(stdout).toContain("The \x1b[7mToken\x1b[27m lives");
  });

  test("a transcript is printed whole, from any project", async () => {
    const { messages, nextOffset } = await json("transcript", elsewhere);
    expect([messages.length, messages.at(-1).parts, nextOffset]).toEqual([510, ["pelican 509"], undefined]);
  });

  test("a first search shows its progress on stderr", async () => {
    const many = new OpenCodeDatabase(join(sandbox.root, "many.db"), ["v2"]);
    for (let index = 0; index < 60; index++) many.addMessage(many.addSession({ directory: "/" }), "user", "text");
    many.sql.close();
    const args = ["recall", "search", "text", "--all", "--json", "--limit", "99"];
    const { stdout, stderr } = await sandbox.ocb(args, { env: { OPENCODE_DB_PATH: many.file } });
    expect(stderr).toBe("Indexing 60 sessions…");
    expect(JSON.parse(stdout).hits).toHaveLength(60);
  });

  test.each([
    [["list", "--limit", "ten"], "ocb: limit: Invalid input: expected number"],
    [["search", ""], "ocb: query: Too small"],
    [["list", "--since", "soon"], 'ocb: since: "soon" is not a time'],
    [["transcript", "ses_none"], 'ocb: There is no session "ses_none"'],
  ])("%j fails with its reason", async (args, reason) => {
    expect(await recall(...args)).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining(reason) });
  });
});

describe("a tool call", () => {
  test.each([
    ["session-search", {}, /expected string.*\n.*at query/],
    ["session-messages", { sessionID: session }, /Unrecognized key: "sessionID"/],
    ["session-list", { limit: 0 }, />=1\n.*at limit/],
  ])("%s with %j names the wrong argument", async (name, input, reason) => {
    await expect(callTool(name, input)).rejects.toThrow(reason);
  });

  test("that nobody can be asked about stays within the project", async () => {
    await expect(callTool("session-transcript", { session: elsewhere })).rejects.toThrow("the user did not allow");
  });

  test("cannot be given more reach by the repository", async () => {
    sandbox.write({ "project/.agents/ocb.jsonc": { recall: { allProjects: true } } });
    await expect(callTool("session-list", { project: "all" })).rejects.toThrow("the user did not allow");
  });

  test("follows the user's settings", async () => {
    const config = "home/.config/opencode/ocb.jsonc";
    sandbox.write({ [config]: { recall: { allProjects: true } } });
    expect((await callTool("session-list", { project: "all" })).text).toContain("Elsewhere");
    sandbox.write({ [config]: { plugins: { databasesessions: { enabled: false } } } });
    await expect(callTool("session-list", {})).rejects.toThrow("switched session recall off");
    sandbox.remove(config);
  });
});

describe("the recall process", () => {
  const request = { context: sandbox.context(), query: recallQuery.parse({ kind: "list" }) };
  const listed = { result: { sessions: [{ id: session }] } };
  const listener = { push: () => {} };
  const entry = join(PACKAGE_ROOT, "dist/recall.js");

  test("exits when idle, and starts again on demand", async () => {
    const child = new RecallProcess(entry, 50);
    for (let round = 0; round < 2; round++) {
      const reply = child.ask(request, listener);
      const pid = child.pid!;
      expect(await reply).toMatchObject(listed);
      await expect.poll(() => isRunning(pid)).toBe(false);
    }
  });

  test("fails its requests when it dies, and is replaced", async () => {
    const child = new RecallProcess(entry, 50);
    const reply = child.ask(request, listener);
    process.kill(child.pid!, "SIGKILL");
    await expect(reply).rejects.toThrow("The recall process ended before it answered");
    expect(await child.ask(request, listener)).toMatchObject(listed);
  });

  test("does not hold up the daemon, and dies with it", async () => {
    await client.call("recall", request);
    const { pid } = await client.call("health", {});
    const child = Number(execFileSync("pgrep", ["-P", String(pid)], { encoding: "utf8" }));
    process.kill(child, "SIGSTOP");
    const waiting = client.call("recall", request);
    expect(await client.call("health", {})).toMatchObject({ pid });
    process.kill(child, "SIGCONT");
    expect(await waiting).toMatchObject(listed.result);
    process.kill(pid, "SIGKILL");
    await expect.poll(() => isRunning(child)).toBe(false);
  });
});
