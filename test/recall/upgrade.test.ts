// One file that the real 1.x writes and the real 2.x then migrates, read all along by the same recall process.
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { type ResultOf, recallQuery } from "../../protocol/recall.ts";
import { createHost, useHost } from "../harness/index.ts";

const rig = useHost("v1", ({ sandbox, model }) => sandbox.configureOpenCode(model.url, { plugin: [] }));

async function search(query: string) {
  const request = { context: rig.sandbox.context(), query: recallQuery.parse({ kind: "search", query }) };
  return ((await rig.sandbox.client().call("recall", request)) as ResultOf<"hits">).hits;
}

const found = async (query: string) => (await search(query)).map(({ snippet }) => snippet);
const messageWith = async (query: string) => ({ messageID: (await search(query))[0]!.message });

test("recall follows reverts and deletions on both versions, and shows a migrated session once", async () => {
  const { host: v1, sandbox, model } = rig;
  const [kept, deleted] = [await v1.session(), await v1.session()];
  await kept.send("topic one");
  await kept.send("topic reverted");
  await deleted.send("topic deleted");
  await v1.api(`/session/${kept.id}/revert`, await messageWith("reverted"));
  expect(await found("topic")).toEqual(["topic deleted", "topic one"]);
  await kept.send("topic two");
  await kept.compact();
  expect(await found("Summary")).toEqual([]);
  await v1.stop();

  const v2 = await createHost("v2", sandbox, model).start();
  onTestFinished(() => v2.stop());
  const later = await v2.session();
  const database = new Database(join(sandbox.home, ".local/share/opencode/opencode.db"), { readonly: true });
  await expect
    .poll(() => database.prepare("SELECT value FROM kv WHERE key LIKE 'migration.v1%'").pluck().get())
    .toContain("completed");
  database.close();
  expect(await found("topic")).toEqual(["topic two", "topic deleted", "topic one"]);

  await later.send("topic three");
  await later.send("topic undone");
  await v2.api(`/api/session/${later.id}/revert/stage`, await messageWith("undone"));
  await v2.api(`/api/session/${deleted.id}`, undefined, undefined, "DELETE");
  expect(await found("topic")).toEqual(["topic three", "topic two", "topic one"]);
});
