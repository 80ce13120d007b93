#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { Command } from "commander";
import { build } from "../../protocol/build.ts";
import { bundlePath, launchDaemon, READY_LINE } from "../../protocol/launch.ts";
import { socketPath, socketProblem } from "../../protocol/paths.ts";
import { UserError } from "../errors.ts";
import { probe, stopDaemon } from "../lifecycle/control.ts";
import { logPath } from "../log.ts";
import { plural, print, printJson, runProgram } from "./output.ts";

const { env } = process;

async function startDetached(): Promise<void> {
  await launchDaemon(env, bundlePath("ocb-daemon.js"), ["--announce"]);
  print(`The ocb daemon is running, pid ${(await probe(env))?.pid}.`);
}

async function start(options: { detach?: boolean; auto?: boolean; announce?: boolean }): Promise<void> {
  if (options.detach) return startDetached();
  const { runDaemon } = await import("../lifecycle/run.ts");
  const other = await runDaemon(options);
  if (options.auto || options.announce) print(READY_LINE);
  else if (other) throw new UserError(`A daemon is already running, pid ${other.pid}. \`ocb-daemon stop\` ends it.`);
  else print(`Listening on ${socketPath(env)}`);
}

async function stop(): Promise<void> {
  const pid = await stopDaemon(env);
  print(pid ? `Stopped the ocb daemon, pid ${pid}.` : "No ocb daemon was running.");
}

async function status(options: { json?: boolean }): Promise<void> {
  const socket = socketPath(env);
  const health = await probe(env);
  if (options.json) printJson(health ?? { status: "stopped", pid: null, socket, version: null });
  if (!health) {
    throw new UserError(socketProblem(socket) ?? `No daemon answers on ${socket}. Run \`ocb-daemon start --detach\`.`);
  }
  if (options.json) return;
  print(`Running: pid ${health.pid}, version ${health.version}, up ${health.uptimeSeconds} s`);
  print(`${Math.round(health.memoryBytes / 1e6)} MB, ${plural(health.clients, "client")}, socket ${health.socket}`);
}

function logs(options: { lines: string }): void {
  const file = logPath(env);
  if (!/^[1-9]\d*$/.test(options.lines)) throw new UserError("--lines takes a whole number above 0.");
  if (!existsSync(file)) throw new UserError(`There is no log yet at ${file}.`);
  print(readFileSync(file, "utf8").trimEnd().split("\n").slice(-options.lines).join("\n"));
}

const program = new Command("ocb-daemon").description("Controls ocb's daemon.").version(build.version);
const startCommand = program
  .command("start")
  .description("run the daemon in the foreground")
  .option("--detach", "run it in the background instead")
  .action(start);
// For the launcher: both print the line that it waits for, and --auto also exits when idle.
for (const flag of ["--auto", "--announce"]) startCommand.addOption(startCommand.createOption(flag).hideHelp());
program.command("stop").description("stop the daemon, after running hooks finish").action(stop);
program
  .command("restart")
  .description("stop the daemon and start it in the background")
  .action(() => stop().then(startDetached));
program.command("status").description("say whether a daemon answers").option("--json", "print JSON").action(status);
program
  .command("logs")
  .description("print the end of the log")
  .option("-n, --lines <count>", "how many", "200")
  .action(logs);
await runProgram(program);
