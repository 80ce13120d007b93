import { existsSync, readFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { build } from "../../protocol/build.ts";
import { bundlePath, launchDaemon, READY_LINE } from "../../protocol/launch.ts";
import { socketPath, socketProblem } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { messageOf } from "../../protocol/text.ts";
import { plural } from "../../protocol/words.ts";
import { UserError } from "../errors.ts";
import { probe, stopDaemon } from "../lifecycle/control.ts";
import { log, logPath } from "../log.ts";
import type { ServiceOptions } from "../service/install.ts";
import { MANAGERS, type ManagerName, startInstalledService } from "../service/installed.ts";
import { print, printJson } from "./output.ts";

interface PortOption {
  httpPort?: number;
}

interface StartOptions extends PortOption {
  detach?: boolean;
  auto?: boolean;
  announce?: boolean;
  service?: ManagerName;
}

const { env } = process;

const loadDaemon = (): Promise<typeof import("../lifecycle/run.ts")> => import("../lifecycle/run.ts");
const loadInstaller = (): Promise<typeof import("../service/install.ts")> => import("../service/install.ts");

function printPage(health: Health | undefined): void {
  if (health?.httpPort) print(`Status page: http://127.0.0.1:${health.httpPort}/plugins`);
}

function alreadyRunning({ pid }: Health): UserError {
  return new UserError(`A daemon is already running, pid ${pid}. \`ocb-daemon stop\` ends it.`);
}

async function startDetached({ httpPort }: PortOption): Promise<void> {
  const port = httpPort === undefined ? [] : ["--http-port", String(httpPort)];
  await launchDaemon(env, bundlePath("ocb-daemon.js"), ["--announce", ...port]);
  const health = await probe(env);
  if (health && httpPort !== undefined && (httpPort ? health.httpPort !== httpPort : !health.httpPort))
    throw alreadyRunning(health);
  print(`The ocb daemon is running, pid ${health?.pid}.`);
  printPage(health);
}

/** What only the user can put right ends the service for good, where a restart would fail in the same way. */
async function startAsService(manager: ManagerName, { httpPort }: PortOption): Promise<void> {
  try {
    const other = await (await loadDaemon()).runDaemon({ startedBy: "service", httpPort });
    if (other) throw new UserError("A newer ocb is running. Run `ocb-daemon service install` again, with that one.");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log.error(messageOf(error));
    console.error(messageOf(error));
    process.exitCode = MANAGERS[manager].giveUpCode;
  }
}

async function start(options: StartOptions): Promise<void> {
  const { detach, auto, announce, service, httpPort } = options;
  if (detach) return startDetached(options);
  if (service) return startAsService(service, options);
  const isLaunched = auto || announce;
  const other =
    (isLaunched && httpPort === undefined && (await startInstalledService(env))) ||
    (await (await loadDaemon()).runDaemon({ startedBy: auto ? "client" : "user", httpPort }));
  if (isLaunched) return print(READY_LINE);
  if (other) throw alreadyRunning(other);
  print(`Listening on ${socketPath(env)}`);
  if (httpPort !== undefined) printPage(await probe(env));
}

async function stop(): Promise<void> {
  const pid = await stopDaemon(env);
  print(pid ? `Stopped the ocb daemon, pid ${pid}.` : "No ocb daemon was running.");
}

async function restart({ httpPort }: PortOption): Promise<void> {
  const before = await probe(env);
  await stop();
  // A service's port is in its unit.
  await startDetached({ httpPort: httpPort ?? (before?.startedBy === "service" ? undefined : before?.httpPort) });
}

async function status(options: { json?: boolean }): Promise<void> {
  const socket = socketPath(env);
  const health = await probe(env);
  if (options.json) printJson(health ?? { status: "stopped", pid: null, socket, version: null });
  if (!health) {
    throw new UserError(socketProblem(socket) ?? `No daemon answers on ${socket}. Run \`ocb-daemon start --detach\`.`);
  }
  if (options.json) return;
  const { pid, version, uptimeSeconds, startedBy = "user" } = health;
  print(`Running: pid ${pid}, version ${version}, up ${uptimeSeconds} s, started by a ${startedBy}`);
  print(`${Math.round(health.memoryBytes / 1e6)} MB, ${plural(health.clients, "client")}, socket ${health.socket}`);
  printPage(health);
}

function logs(options: { lines: string }): void {
  const file = logPath(env);
  if (!/^[1-9]\d*$/.test(options.lines)) throw new UserError("--lines takes a whole number above 0.");
  if (!existsSync(file)) throw new UserError(`There is no log yet at ${file}.`);
  print(readFileSync(file, "utf8").trimEnd().split("\n").slice(-options.lines).join("\n"));
}

async function install(options: ServiceOptions): Promise<void> {
  const health = await (await loadInstaller()).installService(options, env);
  print(`Installed ${MANAGERS[options.manager].unitPath(env)}. The ocb daemon is running, pid ${health.pid}.`);
  printPage(health);
}

async function uninstall(): Promise<void> {
  const steps = (await loadInstaller()).planServiceRemoval(env);
  if (steps.length === 0) print("No ocb service is installed.");
  for (const { description, run } of steps) {
    await run();
    print(`Done: ${description}`);
  }
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

const portOption = new Option("--http-port <port>", "also serve the status page on 127.0.0.1").argParser(parsePort);
const managerOption = new Option("--manager <name>", "the service manager")
  .choices(Object.keys(MANAGERS))
  .default(process.platform === "darwin" ? "launchd" : "systemd");

export const program = new Command("ocb-daemon").description("Controls ocb's daemon.").version(build.version);
program
  .command("start")
  .description("run the daemon in the foreground")
  .option("--detach", "run it in the background instead")
  .addOption(portOption)
  // For the launcher: both print the line that it waits for, and --auto also exits when idle.
  .addOption(new Option("--auto").hideHelp())
  .addOption(new Option("--announce").hideHelp())
  .addOption(new Option("--service <manager>").choices(Object.keys(MANAGERS)).hideHelp())
  .action(start);
program.command("stop").description("stop the daemon, after running hooks finish").action(stop);
program
  .command("restart")
  .description("stop the daemon and start it in the background")
  .addOption(portOption)
  .action(restart);
program.command("status").description("say whether a daemon answers").option("--json", "print JSON").action(status);
program
  .command("logs")
  .description("print the end of the log")
  .option("-n, --lines <count>", "how many", "200")
  .action(logs);

const service = program.command("service").description("run the daemon under systemd or launchd");
const unitCommand = (name: string): Command => service.command(name).addOption(managerOption).addOption(portOption);
unitCommand("install").description("start the daemon now and at each login").action(install);
service.command("uninstall").description("stop the service and remove it").action(uninstall);
unitCommand("print")
  .description("print the unit that install would write")
  .action(async (options) => print((await loadInstaller()).renderUnit(options, env).trimEnd()));
