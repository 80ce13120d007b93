// One round of one contender in a real host.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  createHost,
  type OpenCodeKind,
  PACKAGE_ROOT,
  type Sandbox,
  type ScriptedModel,
  until,
} from "../harness/index.ts";
import { median, type Recorder, timed } from "./figures.ts";

/** A daemon that has just started collects its garbage within this time. */
const DAEMON_REST_MS = 2000;

/** For a Node of its own, since a spawn costs more the more memory its parent holds. */
const BARE_SPAWNS = `const times = [];
  while (times.length < 60) {
    const start = performance.now();
    await events.once(child_process.spawn("/bin/sh", ["-c", "true"]), "close");
    times.push(performance.now() - start);
  }
  console.log(JSON.stringify(times));`;

export interface Contender {
  name: string;
  kind: OpenCodeKind;
  /** The plugin's module. Absent for a host alone. */
  entry?: string;
  /** A package that the host loads by itself, with no stopwatch. */
  folder?: string;
  /** Unless it is running, only the start is measured. A running one is that of the contender before, with its config. */
  daemon?: "stopped" | "stopped, no cache" | "running";
}

export function prepareStopwatch(sandbox: Sandbox) {
  sandbox.write({
    "stopwatch/package.json": { name: "stopwatch", type: "module", exports: { "./server": "./index.js" } },
    "stopwatch/index.js": readFileSync(join(PACKAGE_ROOT, "test/bench/stopwatch.mjs")),
    "project/file.txt": "text\n",
  });
}

export async function runRound(
  { name, kind, entry, folder, daemon }: Contender,
  sandbox: Sandbox,
  model: ScriptedModel,
  record: Recorder,
) {
  const log = join(sandbox.root, "stopwatch.log");
  const times = (what: string) =>
    sandbox
      .read(log)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .flatMap(([label, ms]) => (label === what ? [ms as number] : []));
  sandbox.write({ [log]: "" });
  const plugin = entry ? [[join(sandbox.root, "stopwatch"), { entry, log }]] : [folder ?? []].flat();
  const isCold = daemon?.startsWith("stopped");
  if (daemon === "running") await sleep(DAEMON_REST_MS);
  else sandbox.configureOpenCode(model.url, { plugin });
  if (isCold) await sandbox.daemon(["stop"]);
  if (daemon === "stopped, no cache") sandbox.remove("home/.cache/ocb/plugins");
  const host = await createHost(kind, sandbox, model).start();
  const label = `${kind === "v1" ? "1.x" : "2.x"} ${name}`;
  try {
    const firstList = await timed(async () => {
      // 2.x answers without the plugins' commands until the plugins are active.
      if (kind === "v2") await until(async () => (await host.api("/api/plugin")).data.length > 0);
      await host.api(kind === "v1" ? "/command" : "/api/command");
    });
    if (entry)
      record(
        `Start: import, init and config, ms: ${label}`,
        times("start").reduce((sum, ms) => sum + ms),
      );
    if (isCold) return;
    record(`First command list, ms: ${label}`, firstList);

    const turn = await host.send("go");
    record(`Model request, KB: ${label}`, Buffer.byteLength(JSON.stringify(turn.requests[0]!.body)) / 1000);
    if (!entry) return;
    record(`Tool call with no hook, ms: ${label}`, median(times("read")));
    record(`Tool call with one trivial hook, ms: ${label}`, median(times("glob")));
    const { stdout } = await sandbox.run(process.execPath, ["-e", `(async () => {${BARE_SPAWNS}})()`]);
    record("Tool call, for comparison: bare spawn of `sh -c true` from Node, ms", median(JSON.parse(stdout)));
  } finally {
    await host.stop();
  }
}
