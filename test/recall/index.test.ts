import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Archive } from "../../daemon/recall/archive.ts";
import { LAYOUTS } from "./opencode-database.ts";
import { BALLAST, Rig } from "./rig.ts";

const PIECES = [
  ..."abAB \n\"'\\%_*?[]^-:()éÉüßİıΣσς数据库😀\0\uFFFD\uFFFF",
  ...["e\u0301", " AND ", " OR ", "NOT ", "NEAR(", "a long and often repeated start "],
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 14 });
const parts = fc.array(text, { minLength: 1, maxLength: 2 });

const change = fc.oneof(
  { weight: 5, arbitrary: fc.record({ action: fc.constant("add"), target: fc.nat(), parts }) },
  fc.record({ action: fc.constantFrom("edit", "delete", "index", "restart"), target: fc.nat(), parts }),
);

/** Either any text, or a stretch of a stored one. */
const search = fc.record({
  query: fc.oneof(
    text,
    fc.tuple(fc.nat(), fc.nat(), fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 5, max: 60 }))),
  ),
  isUpperCase: fc.boolean(),
  role: fc.constantFrom(undefined, "user", "assistant"),
  isOneSession: fc.boolean(),
  offset: fc.nat(2),
});

/** Letter by letter, so that no letter's case depends on its neighbours. */
const lower = (value: string) => [...value].map((letter) => (letter === "ς" ? "σ" : letter.toLowerCase())).join("");

test.each(LAYOUTS)("a search finds what a plain scan finds, whatever has changed (%s)", (layout) => {
  const rig = new Rig(layout);
  rig.session([BALLAST]);
  rig.finishIndexing();
  const sessions = [rig.session([]).id, rig.session([]).id];
  const stored: { id: string; session: string; role: string; parts: string[] }[] = [];
  let hitCount = 0;

  const property = fc.property(
    fc.array(change, { maxLength: 5 }),
    fc.array(search, { minLength: 8 }),
    (changes, searches) => {
      for (const { action, target, parts } of changes) {
        const message = stored[target % stored.length];
        const partsFor = (role: string) => (role === "user" ? parts.slice(0, 1) : parts);
        if (action === "index") rig.finishIndexing();
        else if (action === "restart") rig.restart();
        else if (action === "add" || !message) {
          const [session, role] = [sessions[target % 2]!, target % 3 ? "assistant" : "user"];
          stored.unshift({
            id: rig.database.addMessage(session, role, partsFor(role)),
            session,
            role,
            parts: partsFor(role),
          });
        } else if (action === "edit") {
          message.parts = partsFor(message.role);
          rig.database.setParts(message.session, message.id, message.parts);
        } else {
          rig.database.deleteMessage(message.session, message.id);
          stored.splice(stored.indexOf(message), 1);
        }
      }
      for (const { query: chosen, isUpperCase, role, isOneSession, offset } of searches) {
        const stretch = ([which, start, length]: number[]) => {
          const letters = [...(stored[which! % stored.length]?.parts.join("\n") ?? "a")];
          return letters
            .slice(start! % letters.length)
            .slice(0, length)
            .join("");
        };
        const typed = typeof chosen === "string" ? chosen : stretch(chosen);
        const query = isUpperCase ? typed.toUpperCase() : typed;
        const session = isOneSession ? sessions[0] : undefined;
        const expected = stored
          .filter(
            (message) => (role ?? message.role) === message.role && (session ?? message.session) === message.session,
          )
          .filter((message) => message.parts.some((part) => lower(part).includes(lower(query))));
        const hits = rig.hits(query, { role, session, offset, limit: 500 });
        expect(hits.map(({ message }) => message)).toEqual(expected.slice(offset).map(({ id }) => id));
        for (const { snippet } of hits) expect(lower(snippet)).toContain(lower(query));
        hitCount += hits.length;
      }
    },
  );
  fc.assert(property, { seed: 5, numRuns: 150, endOnFailure: true });
  expect(hitCount).toBeGreaterThan(1000);
});

test("common characters, time limits and simultaneous messages are found through the index", () => {
  const rig = new Rig("v1");
  const { id, messages } = rig.session([BALLAST, "old 12"]);
  const time = Date.parse("2026-04-01T12:00Z");
  const crowd = Array.from({ length: 1100 }, () => rig.database.addMessage(id, "user", "crowd 12", { time }));
  rig.finishIndexing();
  const ids = (query: string, input: object) => rig.hits(query, input).map(({ message }) => message);
  expect(ids("12", { until: "2026-03-31" })).toEqual(messages.toReversed());
  const instant = { since: "2026-04-01T12:00Z", until: "2026-04-01T12:00Z" };
  expect(ids("crowd", instant)).toEqual(crowd.toReversed().slice(0, 20));
  expect(ids("d 12", { ...instant, offset: 1099 })).toEqual([crowd[0]]);
});

test("answers are complete at every step of the first build, which reports its progress", () => {
  const rig = new Rig("v1");
  for (let index = 0; index < 60; index++) rig.session([`needle ${BALLAST.slice(0, 20_000)}`]);
  const progress: number[][] = [];
  const query = { kind: "search", query: "needle", limit: 100, offset: 0 } as const;
  const search = () =>
    (
      rig.archive.answer({ context: { directory: rig.project, env: {} }, query }, (...counts) =>
        progress.push(counts),
      ) as any
    ).result;
  expect(search().isIndexing).toBe(true);
  let steps = 0;
  for (; rig.archive.step(); steps++) expect(search().hits).toHaveLength(60);
  expect(steps).toBeGreaterThan(2);
  expect(search().isIndexing).toBe(false);
  expect(progress.at(-1)).toEqual([60, 60]);
});

describe("the side file", () => {
  /** In CJK, one trigram can be a whole word. */
  const SECRET = "机密词";

  function indexed(texts: string[]) {
    const rig = new Rig("v1");
    rig.session([BALLAST]);
    const session = rig.session(texts);
    rig.finishIndexing();
    return { rig, ...session };
  }

  test("is private", () => {
    const { rig } = indexed([]);
    const modes = [dirname(rig.sideFile), rig.sideFile, `${rig.sideFile}-wal`, `${rig.sideFile}-shm`];
    expect(modes.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600, 0o600]);
  });

  test.each(["edited", "deleted", "reverted", "deleted with its session"])("forgets text that was %s", (how) => {
    const { rig, id, messages } = indexed(["kept", `hunter2 ${SECRET}`]);
    expect([rig.sideFileHolds("hunter2"), rig.sideFileHolds(SECRET)]).toEqual([true, true]);
    if (how === "edited") rig.database.setParts(id, messages[1]!, "other");
    else if (how === "deleted") rig.database.deleteMessage(id, messages[1]!);
    else if (how === "reverted") rig.database.revert(id, { messageID: messages[1]! });
    else rig.database.deleteSession(id);
    expect(rig.hits("hunter2")).toEqual([]);
    expect([rig.sideFileHolds("hunter2"), rig.sideFileHolds(SECRET)]).toEqual([false, false]);
  });

  test("forgets a large deletion's text at once and its trigrams in the background, across a restart", () => {
    const { rig, id } = indexed([`hunter2 ${SECRET} ${BALLAST.slice(0, 50_000)}`]);
    const kept = rig.session(["kept text"]);
    rig.finishIndexing();
    rig.database.deleteSession(id);
    expect(rig.hits(SECRET)).toEqual([]);
    expect([rig.sideFileHolds("hunter2"), rig.sideFileHolds(SECRET)]).toEqual([false, true]);
    rig.restart();
    rig.finishIndexing();
    expect(rig.sideFileHolds(SECRET)).toBe(false);
    expect(rig.hits("kept")).toMatchObject([{ session: kept.id }]);
  });

  test.each<[string, (file: string) => unknown]>([
    ["overwritten", (file) => writeFileSync(file, "no database".repeat(100))],
    ["cut short", (file) => truncateSync(file, 20_000)],
    ["damaged inside", (file) => writeFileSync(file, readFileSync(file).fill(0xaa, 40_960))],
    ["missing a table", (file) => new Database(file).exec("DROP TABLE bodies").close()],
    ["of another version", (file) => new Database(file).exec("DELETE FROM messages; PRAGMA user_version = 1").close()],
  ])("is rebuilt when it is %s", (_, damage) => {
    const { rig } = indexed(["needle"]);
    rig.restart();
    damage(rig.sideFile);
    expect(rig.snippets("needle")).toEqual(["needle"]);
  });

  test("may be deleted while it is in use", () => {
    const { rig } = indexed(["needle"]);
    rmSync(dirname(rig.sideFile), { recursive: true });
    expect(rig.snippets("needle")).toEqual(["needle"]);
    expect(rig.sideFileHolds("needle")).toBe(true);
  });

  test("is named when it cannot be created", () => {
    const rig = new Rig("v1");
    writeFileSync(dirname(rig.sideFile), "");
    expect(() => rig.list()).toThrow(`The recall index ${rig.sideFile} cannot be used`);
  });

  test("can be shared by two processes", () => {
    const { rig, id } = indexed(["needle one"]);
    const first = rig.archive;
    rig.archive = new Archive(rig.file, rig.sideFile);
    rig.database.deleteSession(id);
    rig.session(["needle two"]);
    rig.finishIndexing();
    rig.archive.close();
    rig.archive = first;
    expect(rig.snippets("needle")).toEqual(["needle two"]);
  });
});
