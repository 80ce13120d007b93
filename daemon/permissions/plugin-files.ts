// A plugin's own files can be read without a prompt. Changing them still asks, like any path outside the project.
import type { ClientContext, PermissionRule } from "../../protocol/context.ts";
import { READABLE_ROOT_PERMISSION } from "../../protocol/host-names.ts";
import type { Environment } from "../../protocol/paths.ts";
import { Inputs } from "../files/inputs.ts";
import { isInside } from "../files/paths.ts";
import { privateRoot } from "../hooks/private-files.ts";
import type { ClaudeCall } from "../hooks/tool-names.ts";
import { injected, type Project } from "../index/project.ts";
import { ruleOnOutsidePath } from "./host-rules.ts";
import { parseScript } from "./shell.ts";

/** 1.x copies every rule into every agent, so the list must stay short. Requests for the rest are answered at once. */
const MAX_READABLE_ROOTS = 16;

const READING_TOOLS = ["Read", "Glob", "Grep"];
const CHANGING_TOOLS = ["Write", "Edit"];
/** The shell commands whose paths 1.x checks against `external_directory`, without those that only read. */
const CHANGING_PROGRAMS = ["rm", "cp", "mv", "mkdir", "touch", "chmod", "chown"];

export function isPluginFile(project: Project, path: string): boolean {
  const owner = project.active.find(({ plugin }) => plugin.name !== "" && isInside(plugin.root, path));
  if (!owner) return false;
  const inputs = new Inputs();
  return isInside(inputs.realPath(owner.plugin.root) ?? owner.plugin.root, inputs.realPath(path) ?? path);
}

export function readsPluginFile(project: Project, { name, input }: ClaudeCall, env: Environment): boolean {
  const path = input.file_path ?? input.path;
  if (!READING_TOOLS.includes(name) || typeof path !== "string") return false;
  // A hook's long output, which the model is sent to read.
  return isPluginFile(project, path) || (isInside(privateRoot(env), path) && /\/output-[\w-]+\.txt$/.test(path));
}

export function readableRoots(project: Project): string[] {
  const roots = injected(project)
    .filter(({ plugin }) => plugin.name !== "" && plugin.prompts.length + plugin.agents.length > 0)
    .map(({ plugin }) => plugin.root)
    .filter(
      (root) =>
        !isInside(project.repository.root, root) && !isInside(root, project.repository.root) && !/[*?]/.test(root),
    );
  return roots.slice(0, MAX_READABLE_ROOTS);
}

/** The plugin root that the call would change, if any. */
function changedRoot(project: Project, { name, input, cwd }: ClaudeCall): string | undefined {
  const path = CHANGING_TOOLS.includes(name) ? String(input.file_path) : undefined;
  const command = name === "Bash" ? String(input.command) : "";
  if (!path && !CHANGING_PROGRAMS.some((program) => command.includes(program))) return undefined;
  const roots = project.active.map(({ plugin }) => plugin.root);
  if (path) return roots.find((root) => isInside(root, path));
  const home = project.env.HOME ?? "~";
  const changing = parseScript(command).subcommands.filter(({ program }) => CHANGING_PROGRAMS.includes(program));
  const texts = changing.map(({ spellings }) => spellings[1].replace(/~|\$HOME|\$\{HOME\}/g, () => home));
  if (changing.length > 0) texts.push(cwd);
  return roots.find((root) => texts.some((text) => text.includes(root)));
}

/** The rule that opens a root on 1.x cannot tell reading from writing, so ocb asks in its place. Returns why. */
export async function askBeforeChange(
  project: Project,
  calls: ClaudeCall[],
  getRules: () => Promise<PermissionRule[]>,
): Promise<string | undefined> {
  const root = calls.map((call) => changedRoot(project, call)).find(Boolean);
  if (!root) return undefined;
  const rules = await getRules();
  const isOurs = ({ permission, pattern }: PermissionRule): boolean =>
    permission === READABLE_ROOT_PERMISSION && pattern === `${root}/*`;
  const theirs = rules.filter((rule) => !isOurs(rule));
  const wouldAsk = theirs.length < rules.length && ruleOnOutsidePath(theirs, `${root}/file`, project) !== "allow";
  return wouldAsk ? `This changes a plugin's files in ${root}, outside the project.` : undefined;
}

/**
 * Patterns for a tool's fields, by Claude's names. An input that fits them all is of no concern to `readsPluginFile`
 * or `askBeforeChange`. Undefined when no pattern can tell.
 */
export function inputsClearOfPlugins(
  { directory, active }: Project,
  tool: string,
  { env, host }: ClientContext,
): Record<string, string> | undefined {
  if (tool === "Bash" && host === "v1") return { command: `^(?!.*(${CHANGING_PROGRAMS.join("|")}))` };
  if (![...READING_TOOLS, ...CHANGING_TOOLS].includes(tool)) return {};
  const folders = [privateRoot(env), ...active.map(({ plugin }) => plugin.root)];
  if (folders.some((folder) => isInside(folder, directory) || isInside(directory, folder))) return undefined;
  const inProject = `^(?!.*\\.\\.)($|[^/~]|${directory.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(/|$))`;
  return { file_path: inProject, path: inProject };
}
