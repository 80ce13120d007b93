// What `ocb doctor` looks at. It changes nothing.
import { join } from "node:path";
import { execa } from "execa";
import { build } from "../../protocol/build.ts";
import { hostVersionProblem } from "../../protocol/host-names.ts";
import { type Environment, socketPath, socketProblem } from "../../protocol/paths.ts";
import { allHooks } from "../components/model.ts";
import { hostConfigDirectory, hostConfigFiles, hostPluginEntries } from "../config/host-config.ts";
import { userConfigFile } from "../config/layers.ts";
import { messageOf } from "../errors.ts";
import { pathVariables, substituteWithEnvironment } from "../expansion/variables.ts";
import { Inputs } from "../files/inputs.ts";
import { objectOr, readJson } from "../files/json.ts";
import type { ActivePlugin, Project } from "../index/project.ts";
import { probe } from "../lifecycle/control.ts";
import { lockHolder } from "../lifecycle/lock.ts";
import { parseScript } from "../permissions/shell.ts";
import { openDatabase } from "../state/sqlite.ts";
import { existingFiles, findExecutable, HOST_FILES, ocbEntries, userPath } from "./registration.ts";

export interface Finding {
  level: "ok" | "warning" | "fault";
  check: string;
  message: string;
  fix?: string;
}

const OTHER_BRIDGES =
  /opencode-claude-bridge|opencode-agent-plugin-support|opencode-claude-plugins|oh-my-open(code|agent)|@aexol\/opencode-tui/;
const SHELL_BUILT_INS = new Set(
  ". : [ alias break cd command continue echo eval exec exit export false local printf pwd read return set shift source test trap true type umask unset wait".split(
    " ",
  ),
);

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

/** The programs that a plugin starts for certain. What a script falls back from is not among them. */
function neededPrograms(owner: ActivePlugin, project: Project): { program: string; user: string }[] {
  const { plugin } = owner;
  const expand = (text: string): string =>
    substituteWithEnvironment(text.replace(/\$(CLAUDE_\w+)/g, "${$1}"), pathVariables(owner, project), project.env);
  const forHooks = allHooks(plugin).flatMap(({ action, name }) => {
    if (action.type !== "command") return [];
    const parts = action.args ? [{ program: action.command }] : parseScript(action.command).subcommands;
    return (action.args || !/\|\||\bif\b/.test(action.command) ? parts : []).map(({ program }) => ({
      program,
      user: `hook ${name}`,
    }));
  });
  const servers = project.config.mcpDisabled ? [] : plugin.servers;
  const languageServers = project.config.lspDisabled ? [] : plugin.languageServers;
  return [
    ...forHooks,
    ...servers.flatMap((server) =>
      server.type === "stdio" ? { program: server.command, user: `MCP server ${server.name}` } : [],
    ),
    ...languageServers.map(({ command, name }) => ({ program: command[0] ?? "", user: `language server ${name}` })),
  ].map(({ program, user }) => ({ program: expand(program), user }));
}

function checkPrograms(project: Project): Finding[] {
  return project.active.flatMap((owner) => {
    const needed = new Map(neededPrograms(owner, project).map(({ program, user }) => [program, user]));
    return [...needed]
      .filter(
        ([program]) =>
          !SHELL_BUILT_INS.has(program) && !/[$`~]/.test(program) && !findExecutable(program, userPath(project.env)),
      )
      .map(
        ([program, user]): Finding => ({
          level: "fault",
          check: "programs",
          message: `The ${user} of ${owner.id} needs ${program}, which is ${program.includes("/") ? "missing or not executable" : "not on PATH"}.`,
          fix: `Install it, or run \`ocb disable ${owner.id}\`.`,
        }),
      );
  });
}

function checkDoubles(project: Project): Finding[] {
  const inputs = new Inputs();
  const folders = [hostConfigDirectory(project.env), join(project.repository.root, ".opencode")];
  const files = [
    ...[...folders, project.repository.root].flatMap(hostConfigFiles),
    ...HOST_FILES.tui.map((name) => join(folders[0] ?? "", name)),
  ];
  const loaded = [
    ...files.flatMap((file) =>
      hostPluginEntries(readJson(inputs, file) ?? {}).map(({ spec }) => ({ spec, place: file })),
    ),
    ...folders
      .flatMap((folder) => ["plugin", "plugins"].map((name) => join(folder, name)))
      .flatMap((place) => inputs.list(place).map((spec) => ({ spec, place }))),
  ];
  return loaded.flatMap(({ spec, place }): Finding[] => {
    const check = "doubles";
    if (OTHER_BRIDGES.test(spec))
      return [
        { level: "fault", check, message: `${spec} does part of ocb's work again.`, fix: `Remove it from ${place}.` },
      ];
    const name = spec
      .replace(/(?<=.)@.*$/, "")
      .replace(/\.[cm]?[jt]s$/, "")
      .split("/")
      .at(-1);
    const twin = project.active.find(({ plugin }) => {
      const names = [plugin.name, `opencode-${plugin.name}`, readJson(inputs, join(plugin.root, "package.json"))?.name];
      return plugin.name !== "" && (names.includes(name) || spec.includes(plugin.root));
    });
    if (!twin) return [];
    return [
      {
        level: "fault",
        check,
        message: `${twin.id} also loads as its own OpenCode plugin, ${spec}.`,
        fix: `Remove it from ${place}, or run \`ocb disable ${twin.id}\`.`,
      },
    ];
  });
}

function checkProject(project: Project): Finding[] {
  const findings: Finding[] = [];
  if (project.trust.state === "untrusted" || project.trust.state === "changed") {
    const message = `${project.trust.repository} brings sources or settings that are ${project.trust.state === "changed" ? "no longer" : "not"} trusted.`;
    findings.push({ level: "warning", check: "trust", message, fix: "Run `ocb trust` to review them." });
  }
  for (const { file } of project.config.standalone
    ? []
    : project.claude.filter(({ values }) => Object.keys(objectOr(values.hooks)).length > 0)) {
    const fix = `Set "standalone": true in ${userConfigFile(project.env)}.`;
    findings.push({
      level: "warning",
      check: "standalone",
      message: `The hooks in ${file} do not run in OpenCode.`,
      fix,
    });
  }
  for (const { level, file, message } of project.diagnostics) {
    const text = file ? `${file}: ${message}` : message;
    findings.push({
      level: level === "error" ? "fault" : "warning",
      check: "config",
      message: text,
      fix: "Correct it; `ocb sources` shows the files in force.",
    });
  }
  for (const { id, reason, decision, plugin, isFromRepository } of project.members) {
    const hasErrors = plugin?.inputs.diagnostics.some(({ level }) => level === "error");
    if (!decision.enabled || (reason ? isFromRepository : !hasErrors)) continue;
    const message = reason ? `${id} is enabled but off: ${reason}.` : `Parts of ${id} do not load.`;
    findings.push({ level: "warning", check: "plugins", message, fix: `See \`ocb show ${id}\`.` });
  }
  return findings;
}

export async function runChecks(project: Project): Promise<Finding[]> {
  const { env } = project;
  const [daemon, hosts] = await Promise.all([checkDaemon(env), checkHosts(env)]);
  return [
    ...checkRuntime(),
    daemon,
    ...checkRegistration(env),
    ...hosts,
    ...checkProject(project),
    ...checkPrograms(project),
    ...checkDoubles(project),
  ];
}
