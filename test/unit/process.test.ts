import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { preparePrivateFile, privatePath } from "../../daemon/hooks/private-files.ts";
import { runProcess } from "../../daemon/hooks/process.ts";
import { isRunning } from "../harness/index.ts";
import { useTree } from "./tree.ts";

const tree = useTree();
const sh = (script: string, options = {}) =>
  runProcess("/bin/sh", ["-c", script], {
    cwd: tree.sandbox.root,
    env: tree.sandbox.env,
    timeoutMs: 60_000,
    ...options,
  });

test("a program may ignore a large input", async () => {
  expect(await sh("echo ok", { input: "x".repeat(20e6) })).toMatchObject({ code: 0, stdout: "ok\n" });
});

test("large output arrives whole, and a flood is ended", async () => {
  expect((await sh("head -c 3000000 /dev/zero")).stdout).toHaveLength(3_000_000);
  expect((await sh("cat /dev/zero")).failure).toContain("wrote more than");
});

test("a child that is left behind neither holds up the result nor is ended", async () => {
  const pid = Number((await sh("sleep 300 & echo $!")).stdout);
  expect(isRunning(pid)).toBe(true);
  process.kill(pid);
});

test("a timeout ends the whole group, even one that ignores SIGTERM", async () => {
  const result = await sh("trap '' TERM; sleep 300 & echo $! > pid; wait", { timeoutMs: 1000 });
  expect(result.isTimedOut).toBe(true);
  await expect.poll(() => isRunning(Number(tree.sandbox.read("pid")))).toBe(false);
});

test("a program that cannot start is a failure, not an exception", async () => {
  expect((await sh("true", { env: { HUGE: "x".repeat(3e6) } })).failure).toContain("E2BIG");
  expect((await sh("true", { cwd: "/no/such/folder" })).failure).toContain("could not start");
});

test("old sessions' files are pruned when a new one is written", () => {
  const { sandbox } = tree;
  const [old, recent] = ["old", "recent"].map((session) => privatePath(sandbox.env, session, "t.jsonl")) as [
    string,
    string,
  ];
  sandbox.write({ [old]: "x", [recent]: "x" });
  utimesSync(old, 0, 0);
  preparePrivateFile(sandbox.env, privatePath(sandbox.env, "new", "t.jsonl"));
  expect([sandbox.exists(old), sandbox.exists(recent)]).toEqual([false, true]);
});
