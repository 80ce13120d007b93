// What `ocb doctor` looks at on this machine. It changes nothing.

import { join } from "node:path";
import { execa } from "execa";
import { build } from "../../protocol/build.ts";
import { hostVersionProblem } from "../../protocol/host-names.ts";
import { type Environment, socketPath, socketProblem } from "../../protocol/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import { hostConfigDirectory } from "../config/host-config.ts";
import { probe } from "../lifecycle/control.ts";
import { lockHolder } from "../lifecycle/lock.ts";
import { openDatabase } from "../state/sqlite.ts";
import { existingFiles, findExecutable, HOST_FILES, ocbEntries, userPath } from "./registration.ts";

export interface Finding {
  level: "ok" | "warning" | "fault";
  check: string;
  message: string;
  fix?: string;
}

function checkRuntime(): Finding[] {
  const { node } = process.versions;
  const nodeFinding: Finding =
    node.localeCompare("20.19.0", "en", { numeric: true }) < 0
      ? { level: "fault", check: "node", message: `Node ${node} is too old.`, fix: "Install Node 20.19 or later." }
      : { level: "ok", check: "node", message: `Node ${node}` };
  try {
    openDatabase(":memory:").close();
    return [nodeFinding, { level: "ok", check: "sqlite", message: "The SQLite driver loads." }];
  } catch (error) {
    const [message = "", fix] = messageOf(error).split(/ (?=Run `)/);
    return [nodeFinding, { level: "fault", check: "sqlite", message, fix }];
  }
}

async function checkDaemon(env: Environment): Promise<Finding> {
  const check = "daemon";
  const [message, fix] = socketProblem(socketPath(env))?.split(/(?<=\.) /) ?? [];
  if (message) return { level: "fault", check, message, fix };
  const health = await probe(env);
  const restart = "Run `ocb-daemon restart`.";
  if (health && health.build < build.time)
    return { level: "warning", check, message: "An older build is running.", fix: restart };
  if (health) return { level: "ok", check, message: `Running, pid ${health.pid}.` };
  if (lockHolder(socketPath(env)))
    return { level: "fault", check, message: "It is running, but does not answer.", fix: restart };
  return {
    level: "warning",
    check,
    message: "Not running. OpenCode starts it when needed.",
    fix: "Run `ocb-daemon start --detach`.",
  };
}

function checkRegistration(env: Environment): Finding[] {
  return Object.entries(HOST_FILES).map(([part, names]): Finding => {
    const check = part === "server" ? "shim" : "tui";
    try {
      const found = existingFiles(names, env).flatMap(({ file, config }) =>
        ocbEntries(config, file, env).map(({ key }) => ({ file, key })),
      );
      const forBoth = found.find(({ key }) => key === "plugin");
      if (forBoth) return { level: "ok", check, message: `ocb is in ${forBoth.file}.` };
      const message = found[0]
        ? `ocb is under "plugins" in ${found[0].file}, which 1.x does not read.`
        : `ocb is not in ${join(hostConfigDirectory(env), names[1] ?? "")}.`;
      return { level: part === "server" && !found[0] ? "fault" : "warning", check, message, fix: "Run `ocb setup`." };
    } catch (error) {
      return {
        level: "fault",
        check,
        message: messageOf(error).replace(/ Fix it first.*/, ""),
        fix: "Correct the file.",
      };
    }
  });
}

async function checkHosts(env: Environment): Promise<Finding[]> {
  const binaries = ["opencode", "opencode2"].flatMap((name) => findExecutable(name, userPath(env)) ?? []);
  if (binaries.length === 0)
    return [{ level: "warning", check: "opencode", message: "OpenCode is not on PATH.", fix: "Install OpenCode." }];
  const checks = binaries.map(async (binary): Promise<Finding> => {
    const { stdout } = await execa(binary, ["--version"], { reject: false, timeout: 20_000, stdin: "ignore" });
    const version = /\d+\.\d+\.\d+/.exec(stdout ?? "")?.[0];
    const problem = version ? hostVersionProblem(version) : "It does not tell its version.";
    if (!problem) return { level: "ok", check: "opencode", message: `${binary} is ${version}.` };
    return {
      level: version ? "fault" : "warning",
      check: "opencode",
      message: `${binary}: ${problem}`,
      fix: "Run `opencode upgrade`.",
    };
  });
  return Promise.all(checks);
}

export async function checkInstallation(env: Environment): Promise<Finding[]> {
  const [daemon, hosts] = await Promise.all([checkDaemon(env), checkHosts(env)]);
  return [...checkRuntime(), daemon, ...checkRegistration(env), ...hosts];
}
