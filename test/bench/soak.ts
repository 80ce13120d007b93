// Mixed requests against one daemon while its plugins change. Fails unless memory and descriptors stay flat and no
// process is left behind. Linux only: node scripts/run-ts.mjs test/bench/soak.ts [REQUESTS]

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import { socketPath } from "../../protocol/paths.ts";
import {
  addPlugins,
  bashHook,
  hostContext,
  logOf,
  rawRequest,
  sendEvent,
  shellCall,
  skill,
  startDaemon,
} from "../faults/rig.ts";
import { Sandbox } from "../harness/sandbox.ts";
import { until } from "../harness/until.ts";

const REQUESTS = Number(process.argv[2] ?? 100_000);
const ROUNDS = 20;
const WORKERS = 4;
const CHURN_EVERY = 250;
const MAX_HEAP_GROWTH = 1.1;
/** The resident size also follows the rate of requests, by which V8 sizes its young generation. */
const MAX_RESIDENT_GROWTH = 1.5;
const MAX_DESCRIPTOR_GROWTH = 4;

const sandbox = new Sandbox();
const client = sandbox.client();
const contexts = ["a", "b", "c", "d", "e"].map((name) => hostContext(sandbox, sandbox.addProject(name)));
const options = { neverStart: true, silenceMs: 30_000 };

/** Each generation drops one plugin, adds one, and rewrites the others. */
function churn(generation: number) {
  const files = {
    "skills/work/SKILL.md": skill("work", `when_to_use: In ${generation}\n`),
    "commands/go.md": "GO $ARGUMENTS",
  };
  const rotating = Array.from({ length: 10 }, (_, at) => [`p${generation + at}`, files]);
  const guard = { "commands/go.md": "GO $ARGUMENTS", "hooks/hooks.json": bashHook("echo NO >&2; exit 2") };
  const { PreToolUse } = bashHook("sleep 600 & sleep 600", "WebFetch").hooks;
  Object.assign(PreToolUse[0]!.hooks[0]!, { timeout: 0.05 });
  addPlugins(sandbox, {
    guard,
    slow: { "hooks/hooks.json": { hooks: { PreToolUse } } },
    ...Object.fromEntries(rotating),
  });
  sandbox.remove(`plugins/p${generation - 1}`);
}

async function request(number: number) {
  const context = contexts[Math.floor(number / 7) % contexts.length]!;
  const session = `s${Math.floor(number / 50)}`;
  const send = (event: Parameters<typeof sendEvent>[2]) => sendEvent(client, context, event, options, session);
  const read = { id: `c${number}`, tool: "read", input: { filePath: join(context.directory, "file") } };
  const slot = number % 100;
  if (number % 500 === 0) {
    const call = { id: `c${number}`, tool: "webfetch", input: { url: "https://example.com" } };
    return assert.match((await send({ type: "beforeTool", call })).block ?? "", /timed out/);
  }
  if (slot < 40) return assert.equal((await send({ type: "beforeTool", call: read })).block, undefined);
  if (slot < 65) return send({ type: "afterTool", call: read, result: { text: "x".repeat(4000), isError: false } });
  if (slot < 70) return assert.match((await send(shellCall(`echo ${number}`))).block ?? "", /NO/);
  if (slot < 75) return send({ type: "prompt", text: `Prompt ${number}` });
  if (slot < 85) return assert.ok((await fetchIndex(client, context, options)).commands.length > 0);
  if (slot < 87) return client.call("plugins", { context }, options);
  if (slot < 93) return client.call("automation", { context, session }, options);
  if (slot < 96) return rawRequest({ socketPath: socketPath(sandbox.env), path: slot < 95 ? "/health" : "/missing" });
  if (slot < 98) return assert.rejects(client.call("index", {} as never, options), /Bad index request/);
  const leaving = new AbortController();
  await client.call("watch", { context, role: "tui" }, { ...options, signal: leaving.signal });
  leaving.abort();
}

/** Whatever the daemon or a hook started has the sandbox's HOME, wherever it has been re-parented. */
function sandboxProcesses() {
  return readdirSync("/proc").filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        readFileSync(`/proc/${pid}/cmdline`, "utf8").match(/sleep|exit 2|ocb-daemon/) &&
        readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${sandbox.home}\0`)
      );
    } catch {
      return false;
    }
  });
}

const HEAP_PROBE = join(sandbox.root, "probe.cjs");
sandbox.write({
  [HEAP_PROBE]: `process.on("SIGUSR2", () => {
    gc();
    const { heapUsed, external } = process.memoryUsage();
    require("node:fs").writeFileSync(__dirname + "/heap", String(heapUsed + external));
  });`,
});

/** What a full collection leaves. */
async function liveHeapBytes(pid: number) {
  sandbox.write({ heap: "" });
  process.kill(pid, "SIGUSR2");
  return until(() => Number(sandbox.read("heap")));
}

const staying = new AbortController();
try {
  churn(0);
  const { pid, ended } = await startDaemon(sandbox, { through: [process.execPath, "--expose-gc", "-r", HEAP_PROBE] });
  for (const context of contexts) await client.call("watch", { context, role: "shim" }, { signal: staying.signal });
  const samples: Record<"residentMB" | "heapMB" | "descriptors", number>[] = [];
  const startedAt = Date.now();
  let sent = 0;
  for (let round = 1; round <= ROUNDS; round++) {
    const work = async () => {
      while (sent < (REQUESTS * round) / ROUNDS) {
        if (++sent % CHURN_EVERY === 0) churn(sent / CHURN_EVERY);
        await request(sent);
      }
    };
    await Promise.all(Array.from({ length: WORKERS }, work));
    // Lets the last hooks' pipes close.
    await sleep(500);
    const residentMB = Math.round((await client.call("health", {}, options)).memoryBytes / 1e6);
    const heapMB = Math.round((await liveHeapBytes(pid)) / 1e5) / 10;
    samples.push({ residentMB, heapMB, descriptors: readdirSync(`/proc/${pid}/fd`).length });
    console.log(`${sent} requests, ${Math.round((Date.now() - startedAt) / 1000)} s:`, samples.at(-1));
  }

  // The first quarter is left out: caches fill, and V8 sizes its heap. A leak raises the floor.
  const [early, late] = [samples.slice(ROUNDS / 4, ROUNDS / 2), samples.slice(-ROUNDS / 4)].map((part) => ({
    residentMB: Math.min(...part.map(({ residentMB }) => residentMB)),
    heapMB: Math.min(...part.map(({ heapMB }) => heapMB)),
    descriptors: Math.min(...part.map(({ descriptors }) => descriptors)),
  }));
  console.log({ early, late });
  assert.ok(late!.heapMB <= early!.heapMB * MAX_HEAP_GROWTH, "The heap grows.");
  assert.ok(late!.residentMB <= early!.residentMB * MAX_RESIDENT_GROWTH, "The resident size grows.");
  assert.ok(late!.descriptors <= early!.descriptors + MAX_DESCRIPTOR_GROWTH, "Descriptors leak.");
  assert.deepEqual(sandboxProcesses(), [String(pid)], "A hook's process was left behind.");
  assert.deepEqual(logOf(sandbox).match(/"level":50.*/g), null);
  process.kill(pid);
  assert.equal((await ended).exitCode, 0);
  await until(() => sandboxProcesses().length === 0, { timeoutMs: 5000 });
  console.log("Flat, with no process left behind.");
} finally {
  staying.abort();
  await sandbox.dispose();
}
