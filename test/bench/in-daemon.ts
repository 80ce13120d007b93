// What is measured on the daemon's socket and on the commands, with no host.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import type { Question } from "../../protocol/frames.ts";
import type { SessionEvent } from "../../protocol/session.ts";
import { markdown, type Sandbox } from "../harness/index.ts";
import { type Recorder, timed } from "./figures.ts";

const REPEATS = 15;
/** V8 gives back what loading took in a few steps, 8 s apart. */
const SETTLE_MS = 35_000;
const IDLE_MS = 10_000;
const SESSION_MESSAGES = 5000;

/** Sends events as a shim would, for a session of this many messages. */
export function fakeSession(sandbox: Sandbox, id: string, length = 2) {
  const client = sandbox.client();
  const message = (at: number) => ({
    id: `m${at}`,
    role: at % 2 ? "assistant" : "user",
    parts: [{ type: "text", text: "word ".repeat(100) }],
  });
  const messages = Array.from({ length }, (_, at) => message(at));
  const onQuestion = async (question: Question) =>
    question.type === "transcript"
      ? messages.slice(
          Math.max(
            0,
            messages.findLastIndex((one) => one.id === question.from),
          ),
        )
      : [{ permission: "*", pattern: "*", action: "allow" }];
  const lists = { invoked: [], spent: [], allowedTools: [], disallowedTools: [], shellEnv: {} };
  return (event: SessionEvent, onClose?: () => void) => {
    messages.push(message(messages.length));
    const session = { id, rootId: id, revision: messages.length, continuations: 0, isContinued: false, ...lists };
    return client.call(
      "event",
      { context: { ...sandbox.context(), host: "v1" }, session, event },
      { onQuestion, onClose },
    );
  };
}

/** Linux only: `ps` counts CPU time in whole seconds. */
function usage(pid: number) {
  const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const threads = readdirSync(`/proc/${pid}/task`);
  return {
    megabytes: Number(/VmRSS:\s*(\d+)/.exec(read("status"))![1]) / 1024,
    cpuMs: threads.reduce((sum, thread) => sum + Number.parseInt(read(`task/${thread}/schedstat`), 10) / 1e6, 0),
  };
}

export async function measureDaemon(sandbox: Sandbox, record: Recorder) {
  const repeat = async (measure: string, action: (round: number) => unknown, times = REPEATS) => {
    for (let round = 0; round < times; round++) record(measure, await timed(() => action(round)));
  };
  await sandbox.daemon(["stop"]);
  const client = sandbox.client();
  const context = { ...sandbox.context(), host: "v1" as const };
  let held = await fetchIndex(client, context);
  const watching = new AbortController();
  await client.call("watch", { context, role: "shim" }, { signal: watching.signal });
  const { pid, socket } = await client.call("health", {});
  await sleep(SETTLE_MS);
  const before = usage(pid);
  await sleep(IDLE_MS);
  record("Idle daemon, MB", usage(pid).megabytes);
  record("Idle daemon, CPU ms in 10 s", usage(pid).cpuMs - before.cpuMs);
  watching.abort();

  const send = fakeSession(sandbox, "short");
  await repeat("Command expansion, ms", () => send({ type: "prompt", text: "/probe:command a b" }));
  const long = fakeSession(sandbox, "long", SESSION_MESSAGES);
  await repeat("Stop hook at 5,000 messages, first time, ms", () => long({ type: "stop", lastText: "" }), 1);
  await repeat("Stop hook at 5,000 messages, later, ms", () => long({ type: "stop", lastText: "" }));
  await repeat("Plugin edit to changed index, ms", async (round) => {
    sandbox.write({
      [join(sandbox.root, "probe/commands/edited.md")]: markdown({ description: `Edit ${round}` }, "Text"),
    });
    held = await fetchIndex(client, context, { held });
    if (!held.commands.some(({ description }) => description.startsWith(`Edit ${round} `)))
      throw new Error("The index is stale.");
  });
  const url = `http://localhost/plugins?directory=${sandbox.project}`;
  await repeat("GET /plugins with curl, ms", () => sandbox.run("curl", ["-sf", "--unix-socket", socket, url]), 5);
  await repeat(
    "plugin-search, ms",
    () =>
      client.call("tool", {
        context,
        session: "s",
        message: "m",
        name: "plugin-search",
        input: { query: "review the cache policy" },
      }),
    5,
  );
  for (let round = 0; round < 5; round++) {
    await repeat("List: `ocb list --json`, ms", () => sandbox.ocb(["list", "--json"]), 1);
    await repeat("List: `ocb list`, ms", () => sandbox.ocb(["list"]), 1);
    await repeat("List: `claude plugin list --json`, ms", () => sandbox.claude(["plugin", "list", "--json"]), 1);
  }
  await sandbox.daemon(["stop"]);
  await repeat("List: `ocb list --json` with no daemon, ms", () => sandbox.ocb(["list", "--json"]), 3);
}
