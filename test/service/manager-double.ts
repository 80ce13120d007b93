// Stands in for systemd or launchd: it reads the unit file, runs its exact command line, and restarts as the unit says.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Sandbox } from "../harness/index.ts";

interface Unit {
  command: string[];
  env: Record<string, string>;
  restartsAfter(code: number | null): boolean;
}

const PLIST_TO_JSON = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";

function readAgent(text: string): Unit {
  const plist = JSON.parse(execFileSync("python3", ["-c", PLIST_TO_JSON], { input: text, encoding: "utf8" }));
  const restartsAfter = (code: number | null) => plist.KeepAlive.SuccessfulExit === (code === 0);
  return { command: plist.ProgramArguments, env: plist.EnvironmentVariables, restartsAfter };
}

function readService(text: string): Unit {
  const values = (key: string) => text.match(new RegExp(`(?<=^${key}=).*`, "gm")) ?? [];
  const words = (key: string) =>
    values(key).flatMap((value) =>
      value.match(/"(\\.|[^"])*"/g)!.map((word) => JSON.parse(word).replaceAll("%%", "%")),
    );
  const final = [0, ...values("RestartPreventExitStatus").map(Number)];
  return {
    command: words("ExecStart"),
    env: Object.fromEntries(words("Environment").map((pair) => pair.split(/=(.*)/))),
    restartsAfter: (code) => values("Restart")[0] === "on-failure" && !final.includes(code!),
  };
}

export const readUnit = (text: string) => (text.startsWith("<?xml") ? readAgent(text) : readService(text));

export class ManagerDouble {
  /** The exit code of each run that has ended. */
  readonly exits: (number | null)[] = [];
  isReachable = true;
  private unit?: Unit;
  private child?: ChildProcess;

  private readonly server = createServer(async (request, response) => {
    const args = (await json(request)) as string[];
    response.end(
      this.isReachable ? await this.obey(args.filter((arg) => arg !== "--user")) : "Failed to connect to bus",
    );
  });

  /** Puts its own `systemctl` and `launchctl` first on the sandbox's PATH. */
  constructor(sandbox: Sandbox) {
    const socketPath = join(sandbox.root, "manager");
    this.server.listen(socketPath);
    const script = `#!${process.execPath}
require("node:http").request({ socketPath: ${JSON.stringify(socketPath)}, method: "POST", agent: false }, (reply) =>
  reply.on("data", (problem) => { console.error(String(problem)); process.exitCode = 1; }),
).end(JSON.stringify(process.argv.slice(2)));`;
    sandbox.write({ "bin/systemctl": script, "bin/launchctl": script });
    sandbox.env.PATH = `${join(sandbox.root, "bin")}:${sandbox.env.PATH}`;
  }

  get pid() {
    return this.child?.pid;
  }

  async close() {
    this.unit = undefined;
    await this.stop();
    this.server.close();
  }

  /** Resolves to what went wrong, if anything. */
  private async obey([verb = "", ...args]: string[]) {
    if (verb === "daemon-reload") return;
    if (verb === "bootstrap" && this.unit) return "Already loaded";
    if (["enable", "bootstrap"].includes(verb)) this.unit = readUnit(readFileSync(args.at(-1)!, "utf8"));
    if (!this.unit) return "No such service";
    if (["disable", "bootout"].includes(verb)) this.unit = undefined;
    if (["disable", "bootout", "restart"].includes(verb)) await this.stop();
    if (["bootstrap", "restart", "start", "kickstart"].includes(verb)) this.start();
  }

  private start() {
    if (this.child || !this.unit) return;
    const [program, ...args] = this.unit.command;
    this.child = spawn(program!, args, { env: this.unit.env, cwd: "/", stdio: "ignore" }).on("exit", (code) => {
      this.child = undefined;
      this.exits.push(code);
      if (this.unit?.restartsAfter(code)) this.start();
    });
  }

  private async stop() {
    if (this.child?.kill()) await once(this.child, "exit");
  }
}
