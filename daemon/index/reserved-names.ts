// The names that ocb must leave alone: the hosts' own, and the user's.
import { basename, dirname, join, relative } from "node:path";
import type { ClientContext, Host } from "../../protocol/context.ts";
import { CARRIER_SKILL, RELOAD_COMMAND } from "../../protocol/host-names.ts";
import { homeDirectory } from "../../protocol/paths.ts";
import { parseMarkdown, textField } from "../components/frontmatter.ts";
import { SKILL_FILE } from "../components/markdown-files.ts";
import { hostConfigDirectory, hostConfigFiles } from "../config/host-config.ts";
import type { Inputs } from "../files/inputs.ts";
import { objectOr, readJson } from "../files/json.ts";
import { isInside, resolveUserPath } from "../files/paths.ts";
import { filesBelow } from "../files/walk.ts";
import type { Project } from "./project.ts";

export interface ReservedNames {
  commands: Set<string>;
  agents: Set<string>;
  skills: Set<string>;
  servers: Set<string>;
  /** Plugins' skill files that the host finds by itself, with the name that it gives them. */
  nativeSkills: Map<string, string>;
}

const words = (text: string): string[] => text.split(" ");

/** The TUI's slash commands are among these. */
const COMMON_COMMANDS = words(
  "init review agents clear compact connect continue copy debug diff editor exit export fork help mcps models new q quit redo rename resume sessions share skills status themes thinking timeline undo unshare update variants ocb",
);
const BUILT_IN_COMMANDS: Record<Host, string[]> = {
  v1: words("mo move org orgs summarize switch-org timestamps toggle-thinking toggle-timestamps warp workspaces"),
  v2: words(
    "goal btw cd effort highlights open pair plugins project projects reload restart settings stats terminal usage web worktrees",
  ),
};
const BUILT_IN_SKILLS: Record<Host, string[]> = { v1: ["customize-opencode"], v2: words("opencode report browser") };
const BUILT_IN_AGENTS = words("build plan general explore compaction summary title");

function projectFolders({ directory, repository }: Project): string[] {
  const folders = [directory];
  for (let folder = directory; folder !== repository.root && isInside(repository.root, folder); ) {
    folder = dirname(folder);
    folders.push(folder);
  }
  return folders;
}

function configFolders(project: Project, { env }: ClientContext): string[] {
  const inHome = [hostConfigDirectory(env), join(homeDirectory(env), ".opencode"), env.OPENCODE_CONFIG_DIR ?? []];
  return [...inHome.flat(), ...projectFolders(project).map((folder) => join(folder, ".opencode"))];
}

/** 1.x has not loaded its skills yet when it asks for the index, so they are found here. By file. */
function scanSkills(inputs: Inputs, project: Project, context: ClientContext): Map<string, string> {
  const folders = [
    ...[homeDirectory(context.env), ...projectFolders(project)].flatMap((parent) =>
      [".claude/skills", ".agents/skills"].map((folder) => join(parent, folder)),
    ),
    ...configFolders(project, context).flatMap((parent) => [join(parent, "skill"), join(parent, "skills")]),
    ...(context.taken?.skillPaths ?? []).map((path) => resolveUserPath(path, project.directory, context.env)),
  ];
  const files = [...new Set(folders)].flatMap((folder) => filesBelow(inputs, folder));
  const named = files
    .filter((file) => basename(file) === SKILL_FILE)
    .map((file) => [file, textField(parseMarkdown(inputs.text(file) ?? "").fields.name) ?? basename(dirname(file))]);
  return new Map(named as [string, string][]);
}

/** What a host would report, for clients that are not one. */
function scanConfigured(inputs: Inputs, project: Project, context: ClientContext, key: string): string[] {
  const folders = configFolders(project, context);
  const configs = [...folders, ...projectFolders(project)]
    .flatMap(hostConfigFiles)
    .map((file) => readJson(inputs, file));
  const inFolders = folders
    .flatMap((parent) => [join(parent, key), join(parent, `${key}s`)])
    .flatMap((folder) => filesBelow(inputs, folder).map((file) => relative(folder, file).replace(/\.md$/, "")));
  return [...configs.flatMap((config) => Object.keys(objectOr(config?.[key] ?? config?.[`${key}s`]))), ...inFolders];
}

export function readReservedNames(inputs: Inputs, project: Project, context: ClientContext): ReservedNames {
  const hosts: Host[] = context.host ? [context.host] : ["v1", "v2"];
  const configured = (key: string): string[] => scanConfigured(inputs, project, context, key);
  const taken = context.taken ?? {
    commands: configured("command"),
    agents: configured("agent"),
    skills: [],
    servers: [],
  };
  const scanned = scanSkills(inputs, project, context);
  const ownFiles = new Set(project.active.flatMap(({ plugin }) => plugin.prompts.map(({ file }) => file)));
  const nativeSkills = new Map([...scanned].filter(([file]) => ownFiles.has(file)));
  const ours = new Set(nativeSkills.values());
  const userSkills = [
    ...[...scanned].flatMap(([file, name]) => (nativeSkills.has(file) ? [] : name)),
    ...taken.skills.filter((name) => !ours.has(name)),
  ];
  const skills = [...hosts.flatMap((host) => BUILT_IN_SKILLS[host]), ...userSkills, CARRIER_SKILL];
  // 1.x makes each skill a slash command, which a command of that name would hide.
  const asCommands = hosts.includes("v1") ? skills : [];
  return {
    commands: new Set([
      RELOAD_COMMAND,
      ...COMMON_COMMANDS,
      ...hosts.flatMap((host) => BUILT_IN_COMMANDS[host]),
      ...taken.commands,
      ...asCommands,
    ]),
    agents: new Set([...BUILT_IN_AGENTS, ...taken.agents]),
    skills: new Set(skills),
    servers: new Set(taken.servers),
    nativeSkills,
  };
}
