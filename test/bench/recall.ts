// Recall through the daemon's socket, beside a direct scan of the same generated database.
// Usage: node scripts/run-ts.mjs test/bench/recall.ts [speed|scale]
import { deepStrictEqual, ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sideFilePath } from "../../daemon/recall/locate.ts";
import { type ResultOf, recallQuery } from "../../protocol/recall.ts";
import { Sandbox } from "../harness/sandbox.ts";
import { timed } from "./figures.ts";
import { generateDatabase, RARE_CJK, RARE_WORD, type Shape } from "./recall-data.ts";

const SEARCHES = {
  "rare word": RARE_WORD,
  "absent word": "pterodactyl",
  "rare CJK, 5 characters": RARE_CJK,
  "rare CJK, 1 character": "迁",
  "absent, 2 characters": "qx",
  "common word": "the",
  "common, 1 character": "e",
  "absent phrase of common words": "the the to the and the of the in the",
  "absent, one common word 12 times": " the".repeat(12),
};

const DIRECT_SCAN = `
  SELECT m.id FROM part p JOIN message m ON m.id = p.message_id
  WHERE p.data ->> 'type' = 'text' AND p.data ->> 'synthetic' IS NOT 1 AND p.data ->> 'text' LIKE ?
  ORDER BY m.time_created DESC LIMIT 20`;

const megabytes = (bytes: number) => Math.round(bytes / 1e6);
const rounded = (value: number) => Number(value.toPrecision(3));
const quantile = (values: number[], share: number) =>
  rounded(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!);

async function sample(count: number, work: () => unknown, before?: () => unknown) {
  const times: number[] = [];
  while (times.length < count) {
    await before?.();
    times.push(await timed(work));
  }
  return times;
}

class Bench {
  readonly sandbox = new Sandbox();
  readonly client = this.sandbox.client();
  readonly file = join(this.sandbox.home, ".local/share/opencode/opencode.db");
  readonly context = { ...this.sandbox.context(join(this.sandbox.root, "project-0")), host: "v1" as const };

  async prepare(shape: Shape) {
    this.sandbox.write({ "home/.config/opencode/ocb.jsonc": { recall: { allProjects: true } } });
    await this.sandbox.install({
      guard: { "hooks/hooks.json": { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "exit 2" }] }] } } },
    });
    this.sandbox.addProject("project-0");
    const generated = generateDatabase(this.file, this.sandbox.root, shape);
    await this.client.call("health", {});
    return generated;
  }

  async search(query: string) {
    const request = { context: this.context, query: recallQuery.parse({ kind: "search", query, project: "all" }) };
    return (await this.client.call("recall", request)) as ResultOf<"hits">;
  }

  tool(name: string, input: Record<string, unknown>) {
    return this.client.call("tool", { context: this.context, session: "ses_bench", message: "msg_bench", name, input });
  }

  /** A tool call that a plugin's PreToolUse hook blocks. */
  async hook() {
    const empty = { invoked: [], spent: [], allowedTools: [], disallowedTools: [], shellEnv: {} };
    const session = {
      id: "ses_bench",
      rootId: "ses_bench",
      revision: 0,
      continuations: 0,
      isContinued: false,
      ...empty,
    };
    const call = { id: "call", tool: "bash", input: { command: "ls" } };
    const event = { type: "beforeTool" as const, call };
    const { block } = await this.client.call("event", { context: this.context, session, event });
    ok(block, "The hook did not run.");
  }

  /** Runs `meanwhile` over and over until the index is complete. */
  async build(meanwhile: () => Promise<unknown>) {
    const start = performance.now();
    let isIndexing = true;
    const background = (async () => {
      while (isIndexing) await meanwhile();
    })();
    const firstAnswerMs = await timed(() => this.search(RARE_WORD));
    // Until the index is complete, this one ends its scan at once and so takes little from the build.
    while ((await this.search("the")).isIndexing) await sleep(250);
    isIndexing = false;
    await background;
    return {
      "first answer (s)": rounded(firstAnswerMs / 1000),
      "build (s)": rounded((performance.now() - start) / 1000),
      "side file (MB)": megabytes(statSync(sideFilePath(this.sandbox.env, this.file)).size),
    };
  }

  /** The peak on Linux, and the present size elsewhere. */
  async memory() {
    const { pid } = await this.client.call("health", {});
    const child = execFileSync("pgrep", ["-P", String(pid), "-f", "recall.js"], { encoding: "utf8" }).trim();
    const kibibytes =
      process.platform === "linux"
        ? /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child}/status`, "utf8"))![1]
        : execFileSync("ps", ["-o", "rss=", "-p", child], { encoding: "utf8" });
    return megabytes(Number(kibibytes) * 1024);
  }
}

async function withBench<Result>(run: (bench: Bench) => Promise<Result>) {
  const bench = new Bench();
  try {
    return await run(bench);
  } finally {
    await bench.sandbox.dispose();
  }
}

async function measureBuild(bench: Bench) {
  const pause = () => sleep(20);
  const hookTimes = (count: number) => sample(count, () => bench.hook(), pause);
  await hookTimes(20);
  const atRest = await hookTimes(200);
  const indexing: number[] = [];
  console.table([await bench.build(async () => indexing.push(...(await hookTimes(1))))]);
  const summary = (times: number[]) => ({ "median (ms)": quantile(times, 0.5), "p95 (ms)": quantile(times, 0.95) });
  console.table({ "hook, at rest": summary(atRest), "hook, while indexing": summary(indexing) });
}

async function measureSpeed(bench: Bench) {
  const { database, textBytes } = await bench.prepare({ sessions: 2000, textScale: 1 });
  const value = (sql: string) => database.sql.prepare(sql).pluck().get() as string;
  const parts = value("SELECT count(*) FROM part");
  console.log(`${parts} parts, ${megabytes(statSync(bench.file).size)} MB, ${megabytes(textBytes)} MB of text`);
  await measureBuild(bench);

  // A host commits the tool call itself just before it makes the call, so no call finds the database unchanged.
  const running = database.addSession({ directory: bench.context.directory });
  const commit = async () => {
    database.addMessage(running, "assistant", { type: "tool" });
    await sleep(5);
  };
  const median = async (name: string, input: Record<string, unknown>) =>
    quantile(await sample(31, () => bench.tool(name, input), commit), 0.5);

  const searches: Record<string, object> = {};
  for (const [label, query] of Object.entries(SEARCHES)) {
    const scan = () => database.sql.prepare(DIRECT_SCAN).pluck().all(`%${query}%`);
    const found = (await bench.search(query)).hits.map(({ message }) => message);
    deepStrictEqual(found, scan());
    const scanMs = await timed(scan);
    const all = await median("session-search", { query, project: "all" });
    const project = await median("session-search", { query });
    const times = { "scan (ms)": rounded(scanMs), "all projects (ms)": all, "one project (ms)": project };
    searches[label] = { hits: found.length, ...times, "times faster": Math.round(scanMs / Math.max(all, project)) };
  }
  console.table(searches);

  const session = value("SELECT session_id FROM message GROUP BY 1 ORDER BY count(*) DESC");
  const message = (await bench.search(RARE_WORD)).hits[0]!.message;
  const inputs = {
    list: {},
    messages: { session },
    message: { message },
    context: { message },
    transcript: { session },
  };
  const others: Record<string, object> = {};
  for (const [kind, input] of Object.entries(inputs)) {
    others[`session-${kind}`] = { "median (ms)": await median(`session-${kind}`, input) };
  }
  console.table(others);

  const size = value(`SELECT count(*) FROM part WHERE session_id = '${session}'`);
  database.deleteSession(session);
  const deletionMs = await timed(() => bench.search(RARE_WORD));
  console.log(`First search after deleting the largest session (${size} parts): ${rounded(deletionMs)} ms`);
  console.log(`Recall process: ${await bench.memory()} MB`);
}

async function measureScale() {
  const rows = [];
  for (const textScale of [1, 10]) {
    rows.push(
      await withBench(async (bench) => {
        const { textBytes } = await bench.prepare({ sessions: 2000, textScale });
        const build = await bench.build(() => sleep(100));
        return { "text (MB)": megabytes(textBytes), ...build, "process (MB)": await bench.memory() };
      }),
    );
  }
  console.table(rows);
}

const only = process.argv[2];
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
if (only !== "scale") await withBench(measureSpeed);
if (only !== "speed") await measureScale();
