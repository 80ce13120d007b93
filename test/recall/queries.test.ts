import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePeriod } from "../../daemon/recall/time.ts";
import { recallTools } from "../../daemon/recall/tools.ts";
import { describeTool } from "../../daemon/tools/describe.ts";
import { Rig } from "./rig.ts";

test("the six tools add little to a model request", () => {
  const names = ["list", "search", "messages", "message", "context", "transcript"].map((name) => `session-${name}`);
  expect(recallTools.map(({ name }) => name)).toEqual(names);
  expect(JSON.stringify(recallTools.map(describeTool)).length).toBeLessThan(3500);
});

test("each tool's text", () => {
  const rig = new Rig("v2");
  const id = rig.database.addSession({ id: "ses_1", directory: rig.project, title: "Fix the\nlogin" });
  rig.database.addMessage(id, "user", "Why does\nLogin fail?", { id: "msg_1" });
  rig.database.addMessage(id, "assistant", ["Let me look.", "The login token expired."], { id: "msg_2" });
  const session = `ses_1 2026-03-01T00:00Z "Fix the login" 1 user, 1 assistant, in ${rig.project}`;
  const [first, second] = ["msg_1 user 2026-03-01T00:00Z", "msg_2 assistant 2026-03-01T00:00Z"];
  const answer = `--- ${second}\n[part 1]\nLet me look.\n[part 2]\nThe login token expired.`;
  const whole = `${session}\n--- ${first}\nWhy does\nLogin fail?\n${answer}`;

  expect(rig.tool("list")).toBe(session);
  expect(rig.tool("search", { query: "LOGIN" })).toBe(
    `ses_1 "Fix the login"\n  ${second}: The login token expired.\n  ${first}: Why does Login fail?`,
  );
  expect(rig.tool("messages", { session: id, limit: 1 })).toBe(
    `${session}\n${first}: Why does Login fail?\nMore: repeat this call with offset: 1.`,
  );
  expect(rig.tool("message", { message: "msg_2" })).toBe(`${session}\n${answer}`);
  expect(rig.tool("context", { message: "msg_2" })).toBe(whole);
  expect(rig.tool("transcript", { session: id })).toBe(whole);
  expect(rig.tool("search", { query: "absent" })).toBe(
    'No matches. Only the current project was covered; project: "all" covers every project.',
  );
  expect(rig.tool("search", { query: "absent", project: "all" })).toBe("No matches.");
});

test("sessions are listed latest first, by title, time and kinship", () => {
  const rig = new Rig("v2");
  const { id } = rig.session([], { title: "Über" });
  rig.session([], { title: "child", parent: id });
  rig.database.clock = Date.parse("2026-03-05T12:00Z");
  rig.session([], { title: null });
  expect(rig.titles()).toEqual(["", "Über"]);
  expect(rig.titles({ children: true, offset: 1, limit: 1 })).toEqual(["child"]);
  expect(rig.titles({ title: "üB" })).toEqual(["Über"]);
  expect(rig.titles({ since: "2026-03-05", until: "2026-03-05" })).toEqual([""]);
  expect(rig.titles({ until: "2026-03-04" })).toEqual(["Über"]);
});

test("a session is browsed by role, order, page and neighbourhood", () => {
  const rig = new Rig("v1");
  const { id: session, messages } = rig.session([..."012345"]);
  expect(rig.texts("messages", { session, role: "user", order: "desc", offset: 1 })).toEqual(["2", "0"]);
  expect(rig.texts("transcript", { session, order: "desc", limit: 2 })).toEqual(["5", "4"]);
  expect(rig.texts("context", { message: messages[1], after: 1 })).toEqual(["0", "1", "2"]);
  rig.database.deleteMessage(session, messages[3]!);
  expect(rig.texts("context", { message: messages[4], before: 1 })).toEqual(["2", "4", "5"]);
});

test("a snippet surrounds its match and splits no character", () => {
  const rig = new Rig("v1");
  rig.session([`${"İ".repeat(200)}${"😀".repeat(50)} needle ${"😀".repeat(50)}`]);
  expect(rig.snippets("NEEDLE")).toEqual([`…${"😀".repeat(40)} needle ${"😀".repeat(39)}…`]);
});

test("the running turn is left out, in a subagent's parent too", () => {
  const rig = new Rig("v1");
  const parent = rig.session(["topic earlier", "topic answered", "topic asked", "topic delegated"]);
  const child = rig.session(["topic prompt"], { parent: parent.id });
  const caller = { session: child.id, message: rig.database.addMessage(child.id, "assistant", "topic searching") };
  rig.database.addMessage(parent.id, "user", "topic queued");
  expect(rig.tool("search", { query: "topic" }, caller).match(/topic \w+/g)).toEqual([
    "topic answered",
    "topic earlier",
  ]);
  expect(rig.tool("transcript", { session: parent.id }, caller)).toMatch(/1 user, 1 assistant.*topic answered$/s);
  expect(() => rig.tool("message", { message: parent.messages[2] }, caller)).toThrow("There is no message");
  expect(rig.hits("topic")).toHaveLength(7);
});

describe("long output", () => {
  function expectUncut(output: string) {
    expect(Buffer.byteLength(output)).toBeLessThan(50_000);
    expect(output.split("\n").length).toBeLessThan(2000);
  }

  test.each(["数据😀".repeat(12_000), "x\n".repeat(4000)])(
    "of one message is read to its end by its hints (%#)",
    (text) => {
      const rig = new Rig("v1");
      const { id, messages } = rig.session([text, text, text]);
      expectUncut(rig.tool("context", { message: messages[1] }));
      let read = "";
      let output = rig.tool("transcript", { session: id, limit: 1, offset: 2 });
      for (;;) {
        expectUncut(output);
        const [, shown, offset] = /^.*\n---.*\n([^[]*?)(?:\n\[\d+ more .* offset: (\d+)\])?$/.exec(output)!;
        read += shown;
        if (!offset) break;
        output = rig.tool("message", { message: messages[2], offset: Number(offset) });
      }
      expect(read === text).toBe(true);
    },
  );

  test.each(["search", "messages", "transcript"] as const)("of %s is paged without loss or repeats", (kind) => {
    const rig = new Rig("v1");
    const { id, messages } = rig.session(Array(300).fill("字\n".repeat(300)));
    const seen: string[] = [];
    let pages = 0;
    for (let offset = 0; !Number.isNaN(offset); pages++) {
      const output = rig.tool(kind, { session: id, limit: 500, offset, ...(kind === "search" && { query: "字" }) });
      expectUncut(output);
      seen.push(...output.match(/msg_\d+/g)!);
      offset = Number(/with offset: (\d+)/.exec(output)?.[1]);
    }
    expect(seen.sort()).toEqual(messages);
    expect(pages).toBeGreaterThan(1);
  });
});

describe("the current project", () => {
  test("is the repository with its subfolders, worktrees and clones, and no repository inside it", () => {
    const rig = new Rig("v1");
    const [clone, nested] = [rig.repository("clone"), rig.repository("project/vendor")];
    rig.session([], { title: "root" });
    rig.session([], { title: "worktree", directory: join(rig.root, "worktree"), project: rig.project });
    rig.session([], { title: "clone", directory: clone, project: rig.project });
    rig.session([], { title: "nested", directory: nested });
    rig.session([], { title: "before the first commit", directory: join(rig.project, "src"), project: "global" });
    rig.session([], { title: "nested, before its first commit", directory: nested, project: "global" });
    mkdirSync(join(rig.project, "src"));
    symlinkSync(rig.project, join(rig.root, "link"));
    for (const directory of ["project/src", "link"]) {
      rig.directory = join(rig.root, directory);
      expect(rig.titles()).toEqual(["before the first commit", "clone", "worktree", "root"]);
    }
    rig.directory = clone;
    expect(rig.titles()).toEqual(["clone", "worktree", "root"]);
    expect(rig.tool("list", { worktree: "../worktree" })).toMatch(/^ses_\d+ \S+ "worktree" .*$/);
  });

  test("outside git is the folder alone", () => {
    const rig = new Rig("v1");
    rig.session([], { title: "repository" });
    rig.session([], { title: "home", directory: rig.root, project: "global" });
    rig.session([], { title: "notes", directory: join(rig.root, "notes"), project: "global" });
    rig.directory = rig.root;
    expect(rig.titles()).toEqual(["home"]);
    expect(rig.titles({ project: "notes" })).toEqual(["notes"]);
  });

  test("is all that a model reads unasked", () => {
    const rig = new Rig("v1");
    const directory = rig.repository("other");
    rig.session(["needle here"]);
    const { id: session, messages } = rig.session(["needle there"], { directory });
    const [message, query] = [messages[0], "needle"];
    expect(rig.tool("search", { query })).not.toContain("there");
    for (const [kind, input] of [
      ["list", { project: "other" }],
      ["list", { project: "~/other" }],
      ["list", { worktree: "/" }],
      ["search", { query, project: "all" }],
      ["search", { query, session }],
      ["messages", { session }],
      ["message", { message }],
      ["context", { message }],
      ["transcript", { session }],
    ] as const) {
      expect(rig.tool(kind, input)).toBe(`ask ${directory}`);
      expect(rig.tool(kind, input, { mayLeaveProject: true })).toContain(session);
    }
    rig.session([], { directory: rig.repository("third") });
    expect(rig.tool("list", { project: "all" })).toBe("ask all");
    expect(() => rig.tool("list", { project: "typo" })).toThrow('No project is named "typo"');
  });
});

describe("times", () => {
  const now = Date.parse("2026-03-14T12:00Z");

  test.each([
    ["7d", "2026-03-07T12:00Z"],
    ["90m", "2026-03-14T10:30Z"],
    ["1.5h", "2026-03-14T10:30Z"],
    ["1mo", "2026-02-12T12:00Z"],
    ["2026-01-02", "2026-01-02T00:00Z"],
    ["2026-01-02 03:04", "2026-01-02T03:04Z"],
    ["2026-01-02T03:04:05.678+02:00", "2026-01-02T01:04:05.678Z"],
  ])("%s is %s", (since, expected) => {
    expect(parsePeriod({ since }, now).since).toBe(Date.parse(expected));
  });

  test.each(["yesterday", "7", "-7d", "7constructor", "2026-02-30", "2026-01-02T25:00"])("%s is refused", (until) => {
    expect(() => parsePeriod({ until }, now)).toThrow(`until: "${until}" is not a time. Use an ISO date`);
  });

  test("a period that ends before it starts is refused", () => {
    expect(() => parsePeriod({ since: "1d", until: "7d" }, now)).toThrow("since (1d) is later than until (7d)");
  });

  test("every ISO time is read as itself", () => {
    const dates = fc.date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true });
    const property = fc.property(dates, (date) => parsePeriod({ until: date.toISOString() }, now).until === +date);
    fc.assert(property, { seed: 5 });
  });
});
