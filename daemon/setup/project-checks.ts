// What `ocb doctor` looks at in a project and its plugins. It changes nothing.

import { join } from "node:path";
import { describeDiagnostic, needsTrust } from "../../protocol/words.ts";
import { allHooks } from "../components/model.ts";
import { hostConfigDirectory, hostConfigFiles, hostPluginEntries } from "../config/host-config.ts";
import { userConfigFile } from "../config/layers.ts";
import { pathVariables, substituteWithEnvironment } from "../expansion/variables.ts";
import { Inputs } from "../files/inputs.ts";
import { objectOr, readJson } from "../files/json.ts";
import type { ActivePlugin, Project } from "../index/project.ts";
import { parseScript } from "../permissions/shell.ts";
import type { Finding } from "./installation-checks.ts";
import { findExecutable, HOST_FILES, userPath } from "./registration.ts";

const OTHER_BRIDGES =
  /opencode-claude-bridge|opencode-agent-plugin-support|opencode-claude-plugins|oh-my-open(code|agent)|@aexol\/opencode-tui/;
const SHELL_BUILT_INS = new Set(
  ". : [ alias break cd command continue echo eval exec exit export false local printf pwd read return set shift source test trap true type umask unset wait".split(
    " ",
  ),
);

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

function checkSettings(project: Project): Finding[] {
  const findings: Finding[] = [];
  if (needsTrust(project)) {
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
  for (const diagnostic of project.diagnostics) {
    findings.push({
      level: diagnostic.level === "error" ? "fault" : "warning",
      check: "config",
      message: describeDiagnostic(diagnostic),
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

export function checkProject(project: Project): Finding[] {
  return [...checkSettings(project), ...checkPrograms(project), ...checkDoubles(project)];
}
