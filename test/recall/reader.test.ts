import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { locateDatabase } from "../../daemon/recall/locate.ts";
import { LAYOUTS, OpenCodeDatabase } from "./opencode-database.ts";
import { Rig } from "./rig.ts";

describe.each(LAYOUTS)("on the %s layout", (layout) => {
  test("only what the user and the assistant said is read", () => {
    const rig = new Rig(layout);
    const { database } = rig;
    const { id } = rig.session(["question"]);
    const tool = { type: "tool", text: "tool", state: { content: [{ type: "text", text: "output" }] } };
    database.addMessage(id, "assistant", [{ type: "reasoning", text: "thought" }, "first", tool, "", "second"]);
    database.addMessage(id, "assistant", tool);
    if (layout === "v1") {
      database.addMessage(id, "user", { type: "text", text: "injected", synthetic: true });
      database.addMessage(id, "user", { type: "text", text: "ignored", ignored: true });
      database.addMessage(id, "assistant", "summary", { data: { summary: true } });
    } else for (const type of ["synthetic", "system", "shell", "compaction"]) database.addMessage(id, type, type);
    database.addMessage(id, "user", "thanks", { data: { summary: { diffs: ["x".repeat(5_000_000)] } } });

    expect(rig.texts("transcript", { session: id })).toEqual(["question", "first", "second", "thanks"]);
    expect(rig.list()).toMatchObject([{ id, user: 2, assistant: 1 }]);
  });

  test("a revert hides messages until it is undone", () => {
    const rig = new Rig(layout);
    const { id, messages } = rig.session(["one", "two", "three", "four"]);
    rig.finishIndexing();
    rig.database.revert(id, { messageID: messages[2]! });
    expect(rig.texts("transcript", { session: id })).toEqual(["one", "two"]);
    expect(() => rig.texts("message", { message: messages[3] })).toThrow("There is no message");
    rig.database.revert(id, null);
    expect(rig.snippets("four")).toEqual(["four"]);
  });

  test("ocb's own sessions and their children stay out", () => {
    const rig = new Rig(layout);
    const hidden = rig.session(["secret"], { title: "[ocb] judge" });
    const child = rig.session(["secret"], { parent: hidden.id });
    expect(rig.list({ children: true })).toEqual([]);
    expect(rig.hits("secret")).toEqual([]);
    expect(() => rig.texts("transcript", { session: hidden.id })).toThrow("There is no session");
    expect(() => rig.texts("message", { message: child.messages[0] })).toThrow("There is no message");
  });

  test("a row that is not JSON costs only itself", () => {
    const rig = new Rig(layout);
    const { id, messages } = rig.session(["one", "two", "three"]);
    const [table, column] = layout === "v1" ? ["part", "message_id"] : ["session_message", "id"];
    rig.database.sql.prepare(`UPDATE ${table} SET data = '{"type":' WHERE ${column} = ?`).run(messages[1]);
    expect(rig.texts("transcript", { session: id })).toEqual(["one", "three"]);
  });

  test("edits are seen in a database without sequence numbers", () => {
    const rig = new Rig(layout);
    rig.session(["before"]);
    rig.database.sql.exec("DROP TABLE event_sequence");
    expect(rig.snippets("before")).toEqual(["before"]);
    rig.database.sql.exec(
      `UPDATE ${layout === "v1" ? "part" : "session_message"} SET data = replace(data, 'before', 'after')`,
    );
    expect(rig.snippets("e")).toEqual(["after"]);
  });
});

test("a 1.x revert in the middle of a message keeps the parts before it", () => {
  const rig = new Rig("v1");
  const { id } = rig.session(["question"]);
  const messageID = rig.database.addMessage(id, "assistant", ["kept", { type: "tool" }, "undone"]);
  const partID = rig.database.sql.prepare("SELECT id FROM part WHERE data LIKE '%tool%'").pluck().get() as string;
  rig.database.addMessage(id, "user", "later");
  rig.database.revert(id, { messageID, partID });
  expect(rig.texts("transcript", { session: id })).toEqual(["question", "kept"]);
});

describe("in a file with both layouts", () => {
  function migrated() {
    const rig = new Rig("v1", "v2");
    const { id, messages } = rig.session(["copy 1.x"]);
    rig.session([], { id, layout: "v2" });
    rig.database.addMessage(id, "user", "copy 2.x", { id: messages[0] });
    rig.database.sql.exec(`
      UPDATE session SET time_updated = (SELECT time_updated FROM session_v2);
      INSERT INTO kv VALUES ('migration.v1-v2', '{"phase":"completed"}')`);
    return { rig, id, message: messages[0] };
  }

  test("the later copy of a session counts, and 2.x's on a tie", () => {
    const { rig, message } = migrated();
    expect(rig.snippets("copy")).toEqual(["copy 2.x"]);
    expect(rig.texts("message", { message })).toEqual(["copy 2.x"]);
    rig.database.sql.exec("UPDATE session SET time_updated = time_updated + 1");
    expect(rig.snippets("copy")).toEqual(["copy 1.x"]);
  });

  test("a session deleted in 2.x is gone, and one that 1.x added later is there", () => {
    const { rig, id } = migrated();
    rig.finishIndexing();
    rig.database.deleteSession(id);
    rig.session(["later copy"], { layout: "v1" });
    expect(rig.snippets("copy")).toEqual(["later copy"]);
  });
});

describe("OpenCode's database", () => {
  test("is left as it was, and can be checkpointed between any two steps", () => {
    const rig = new Rig("v1");
    rig.session(["one", "two"]);
    const checkpoint = () => rig.database.sql.pragma("wal_checkpoint(TRUNCATE)");
    checkpoint();
    const before = readFileSync(rig.file);
    expect(rig.hits("o", { limit: 1 })).toHaveLength(1);
    do expect(checkpoint()).toEqual([{ busy: 0, log: 0, checkpointed: 0 }]);
    while (rig.archive.step());
    expect(readFileSync(rig.file).equals(before)).toBe(true);
  });

  test("is read while a write is open, without that write", () => {
    const rig = new Rig("v1");
    const { id } = rig.session(["committed"]);
    rig.database.sql.exec("BEGIN IMMEDIATE");
    rig.database.addMessage(id, "user", "not committed");
    expect(rig.snippets("committed")).toEqual(["committed"]);
    rig.database.sql.exec("COMMIT");
    expect(rig.snippets("committed")).toEqual(["not committed", "committed"]);
  });

  test.each([renameSync, copyFileSync])("is followed when another takes its place by %o", (replace) => {
    const rig = new Rig("v1");
    rig.session(["old text"]);
    rig.database.sql.pragma("wal_checkpoint(TRUNCATE)");
    expect(rig.snippets("text")).toEqual(["old text"]);
    const other = new OpenCodeDatabase(join(rig.root, "other.db"), ["v1"]);
    other.addMessage(other.addSession({ id: "ses_other", directory: rig.project }), "user", "new text");
    other.sql.close();
    replace(other.file, rig.file);
    expect(rig.snippets("text")).toEqual(["new text"]);
  });

  test("takes the side file with it when it is deleted", () => {
    const rig = new Rig("v1");
    rig.session(["text"]);
    rig.finishIndexing();
    rmSync(rig.file);
    expect(() => rig.list()).toThrow(`${rig.file} does not exist`);
    expect([existsSync(rig.file), existsSync(rig.sideFile)]).toEqual([false, false]);
  });

  test("says when it is locked, and is read again afterwards", () => {
    const rig = new Rig("v1");
    rig.session(["text"]);
    rig.database.sql.exec("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE");
    expect(() => rig.list()).toThrow(`${rig.file} is locked`);
    rig.database.sql.exec("COMMIT");
    expect(rig.list()).toHaveLength(1);
  });

  test.each<[string, (file: string) => unknown]>([
    ["is corrupt", (file) => writeFileSync(file, "no database".repeat(100))],
    ["is corrupt", (file) => writeFileSync(file, readFileSync(file).fill(0xff, 8192))],
    ["has an unknown layout", (file) => writeFileSync(file, "")],
    ["has an unknown layout", (file) => new Database(file).exec("ALTER TABLE session DROP COLUMN title").close()],
  ])("says when it %s", (problem, spoil) => {
    const rig = new Rig("v1");
    rig.session(["text"]);
    rig.database.sql.close();
    spoil(rig.file);
    expect(() => rig.hits("text")).toThrow(`${rig.file} ${problem}`);
  });
});

describe("the database's path", () => {
  test.each([
    [{}, "/h/.local/share/opencode/opencode.db"],
    [{ XDG_DATA_HOME: "/data" }, "/data/opencode/opencode.db"],
    [{ OPENCODE_DB: "work.db" }, "/h/.local/share/opencode/work.db"],
    [{ OPENCODE_DB: "/a.db" }, "/a.db"],
    [{ OPENCODE_DB: "/a.db", OPENCODE_DB_PATH: "~/b.db" }, "/h/b.db"],
    [{ OPENCODE_DB_PATH: "b.db" }, "/project/b.db"],
  ])("with %j is %s", (env, path) => {
    expect(locateDatabase({ directory: "/project", env: { HOME: "/h", ...env } })).toBe(path);
  });

  test("is an error for a database in memory", () => {
    expect(() => locateDatabase({ directory: "/", env: { OPENCODE_DB: ":memory:" } })).toThrow("in memory");
  });

  test("is that of the release channel which is calling", () => {
    const { root } = new Rig("v1");
    const context = { directory: "/", env: { XDG_DATA_HOME: root } };
    const create = (name: string) => {
      const database = new OpenCodeDatabase(join(root, "opencode", name), ["v1"]);
      database.addMessage(database.addSession({ directory: "/" }), "assistant", [], { id: name });
      database.sql.close();
      return database.file;
    };
    const [old, dev] = [create("opencode-a.db"), create("opencode-dev.db")];
    utimesSync(old, 0, 0);
    expect(locateDatabase(context)).toBe(dev);
    const usual = create("opencode.db");
    expect(locateDatabase(context)).toBe(usual);
    expect(locateDatabase(context, "opencode-dev.db")).toBe(dev);
  });
});
