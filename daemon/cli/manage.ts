// The commands that change which plugins there are, and which are on.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { homeDirectory } from "../../protocol/paths.ts";
import { loadPlugin } from "../components/load-plugin.ts";
import { setEnabled } from "../config/switches.ts";
import { claudeDirectory, claudePluginsDirectory } from "../discovery/claude-settings.ts";
import { REGISTRY_FILE } from "../discovery/claude-tree.ts";
import { agentsPluginsDirectory } from "../discovery/sources.ts";
import { UserError } from "../errors.ts";
import { editJson, realTarget } from "../files/edit-json.ts";
import { Inputs } from "../files/inputs.ts";
import { isInside, resolveUserPath } from "../files/paths.ts";
import { resolveProject } from "../index/project.ts";
import { cliContext, print, printJson } from "./output.ts";
import type { JsonOption } from "./project-status.ts";

const { env } = process;
const PLUGIN_ID = /^[^\s@/]+@[^\s@/]+$/;

function report({ json }: JsonOption, result: object, lines: (string | false | undefined)[]): void {
  if (json) printJson(result);
  else for (const line of lines) if (line) print(line);
}

async function reasonFor(id: string): Promise<string | undefined> {
  const member = (await resolveProject(cliContext())).members.find((candidate) => candidate.id === id);
  return member ? member.reason : "no source has it";
}

export async function switchPlugin(
  given: string,
  enabled: boolean,
  options: JsonOption & { project?: boolean },
): Promise<void> {
  const { id, file } = await setEnabled(
    await resolveProject(cliContext()),
    given,
    enabled,
    options.project ? "project" : "user",
  );
  const reason = enabled ? await reasonFor(id) : undefined;
  report(options, { id, enabled, file, reason }, [
    `${enabled ? "Enabled" : "Disabled"} ${id} in ${file}.`,
    reason && `It is still off: ${reason}.`,
  ]);
}

export async function installLocal(
  directory: string,
  givenId: string | undefined,
  options: JsonOption & { writeClaudeRegistry?: boolean },
): Promise<void> {
  const root = resolveUserPath(directory, process.cwd(), env);
  if (new Inputs().kind(root) !== "directory") throw new UserError(`${root} is no folder.`);
  const plugin = loadPlugin({ root, name: basename(root).replace(/\s+/g, "-"), format: "auto" });
  if (plugin.rejection) throw new UserError(`${root} does not load: ${plugin.rejection}.`);
  const id = givenId ? givenId.replace(/^[^@]*$/, "$&@local") : `${plugin.name}@local`;
  if (!PLUGIN_ID.test(id)) throw new UserError(`"${id}" is no plugin id. Give one as NAME@MARKETPLACE.`);

  const tree = agentsPluginsDirectory(env);
  const file = join(tree, REGISTRY_FILE);
  const isClaudes = [claudePluginsDirectory(env), claudeDirectory(env)].some((own) =>
    isInside(realTarget(own), realTarget(file)),
  );
  if (isClaudes && !options.writeClaudeRegistry) {
    throw new UserError(
      `${file} leads to Claude Code's own registry. Pass --write-claude-registry to write it anyway, or add "extraPluginDirs": {"${id}": ${JSON.stringify(root)}} to your ocb.jsonc.`,
    );
  }
  const now = new Date().toISOString();
  const record = {
    scope: "user",
    installPath: root,
    version: plugin.version ?? "unknown",
    installedAt: now,
    lastUpdated: now,
  };
  await editJson(file, ({ version = 2 }) => [
    { path: ["version"], value: version },
    { path: ["plugins", id], value: [record] },
  ]);

  const project = await resolveProject(cliContext());
  const isSource = project.sources.some(({ path, enabled }) => enabled && realTarget(path) === realTarget(tree));
  const reason = isSource ? await reasonFor(id) : `${tree} is not one of your sources; add it to "sources"`;
  const fix = isSource && isClaudes ? ` Run \`ocb enable ${id}\`.` : "";
  report(options, { id, root, file, reason }, [
    `Registered ${id} in ${file}.`,
    reason && `Note: it is off: ${reason}.${fix}`,
  ]);
}

export async function addMarketplace(name: string, given: string, options: JsonOption): Promise<void> {
  if (!/^[\w][\w.-]*$/.test(name))
    throw new UserError(`"${name}" is no marketplace name. Use letters, digits, ".", "_" and "-".`);
  const repo = /^github:([\w.-]+\/[\w.-]+)$/.exec(given)?.[1];
  const path = resolveUserPath(given, process.cwd(), env);
  if (!repo && !existsSync(path)) throw new UserError(`${given} is neither github:OWNER/REPO nor a path that exists.`);
  const source = repo
    ? { source: "github", repo }
    : { source: new Inputs().kind(path) === "file" ? "file" : "directory", path };
  const file = join(homeDirectory(env), ".agents/plugins.json");
  await editJson(file, () => [{ path: ["extraKnownMarketplaces", name], value: { source } }]);
  const clone = join(dirname(file), "plugins/marketplaces", name);
  report(options, { name, source, file }, [
    `Recorded the marketplace ${name} in ${file}.`,
    repo && `ocb clones nothing. Put a clone in ${clone}, or add the marketplace in Claude Code.`,
    `Switch on one of its plugins with \`ocb enable NAME@${name}\`.`,
  ]);
}
