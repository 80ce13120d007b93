// Claude's set-up outside plugins, loaded as a plugin whose components have no prefix.
import { join } from "node:path";
import { readJson, readJsonOrLastGood } from "../files/json.ts";
import { readAgentDirectory } from "./agents.ts";
import { asPluginHooks, parseHooks } from "./hooks.ts";
import type { Plugin } from "./model.ts";
import { type Loader, readCommandDirectory, readSkillDirectory } from "./prompts.ts";
import { addServers } from "./servers.ts";

export interface StandaloneFiles {
  settings: string[];
  servers: string;
  /** OpenCode finds the skills in the usual places by itself. */
  hasUnseenSkills: boolean;
}

export function readStandalone(loader: Loader, plugin: Plugin, files: StandaloneFiles): void {
  const { inputs, hookInputs, root } = plugin;
  plugin.name = "";
  plugin.description = `Claude Code's own set-up in ${root}`;
  plugin.prompts = readCommandDirectory(loader, join(root, "commands"));
  if (files.hasUnseenSkills) plugin.prompts.push(...readSkillDirectory(loader, join(root, "skills")));
  plugin.agents = readAgentDirectory(loader, join(root, "agents")).map((agent) => ({
    ...agent,
    // Outside plugins, folders only sort agents.
    name: agent.name.replace(/^.*:/, ""),
  }));
  plugin.hooks = asPluginHooks(
    files.settings.flatMap((file) => parseHooks(hookInputs, file, readJsonOrLastGood(hookInputs, file)?.hooks)),
  );
  addServers(plugin, files.servers, { mcpServers: readJson(inputs, files.servers)?.mcpServers ?? {} });
}
