// Claude Code's settings layers. ocb only reads them.
import { join, resolve } from "node:path";
import { type Environment, homeDirectory } from "../../protocol/paths.ts";
import type { Inputs } from "../files/inputs.ts";
import { type JsonObject, objectOr, readJsonOrLastGood } from "../files/json.ts";
import { resolveUserPath } from "../files/paths.ts";
import type { Repository } from "../files/repository.ts";

export interface SettingsLayer {
  scope: "user" | "project" | "managed";
  file: string;
  values: JsonObject;
}

/** Highest first. */
export type ClaudeSettings = SettingsLayer[];

export function claudeDirectory(env: Environment): string {
  const home = homeDirectory(env);
  return env.CLAUDE_CONFIG_DIR ? resolveUserPath(env.CLAUDE_CONFIG_DIR, home, env) : join(home, ".claude");
}

export function claudePluginsDirectory(env: Environment): string {
  const moved = env.CLAUDE_CODE_PLUGIN_CACHE_DIR;
  return moved ? resolveUserPath(moved, homeDirectory(env), env) : join(claudeDirectory(env), "plugins");
}

function managedFiles(inputs: Inputs, env: Environment): string[] {
  const system = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
  const directory = resolve(env.OCB_CLAUDE_MANAGED_DIR ?? system);
  const dropIns = join(directory, "managed-settings.d");
  const names = inputs.list(dropIns).filter((name) => name.endsWith(".json") && !name.startsWith("."));
  return [...names.reverse().map((name) => join(dropIns, name)), join(directory, "managed-settings.json")];
}

/** Highest first. The shared file comes from the directory itself, and the local one from the main checkout too. */
export function projectSettingsFiles(env: Environment, directory: string, repository: Repository): string[] {
  const local = [repository.mainRoot, directory].map((parent) => join(parent, ".claude/settings.local.json"));
  const files = [...new Set(local), join(directory, ".claude/settings.json")];
  return files.filter((file) => file !== join(claudeDirectory(env), "settings.json"));
}

/** Claude takes lists and drops the whole file over any other wrong value. */
function withValidSwitches(inputs: Inputs, file: string, values: JsonObject): JsonObject {
  const switches = Object.entries(objectOr(values.enabledPlugins));
  const wrong = switches.find(([, value]) => typeof value !== "boolean" && !Array.isArray(value));
  if (wrong) {
    inputs.error(
      file,
      `"enabledPlugins.${wrong[0]}" must be true or false. As in Claude Code, this file switches no plugin.`,
    );
    return { ...values, enabledPlugins: {} };
  }
  for (const [id, value] of switches) {
    if (Array.isArray(value)) inputs.warn(file, `"enabledPlugins.${id}" is a list, which counts as false.`);
  }
  return values;
}

export function readClaudeSettings(
  inputs: Inputs,
  env: Environment,
  directory: string,
  repository: Repository,
): ClaudeSettings {
  const scopes: [SettingsLayer["scope"], string[]][] = [
    ["managed", managedFiles(inputs, env)],
    ["project", projectSettingsFiles(env, directory, repository)],
    ["user", [join(claudeDirectory(env), "settings.json")]],
  ];
  return scopes.flatMap(([scope, files]) =>
    files.flatMap((file) => {
      const values = readJsonOrLastGood(inputs, file);
      return values ? [{ scope, file, values: withValidSwitches(inputs, file, values) }] : [];
    }),
  );
}

/** The keys of a repository's settings that count only once it is trusted. */
export const REPOSITORY_SETTINGS = ["extraKnownMarketplaces", "disableAllHooks"];

export function withoutRepositorySettings(settings: ClaudeSettings): ClaudeSettings {
  return settings.map((layer) => {
    const kept = Object.entries(layer.values).filter(([key]) => !REPOSITORY_SETTINGS.includes(key));
    return layer.scope === "project" ? { ...layer, values: Object.fromEntries(kept) } : layer;
  });
}

export function claudeSetting(settings: ClaudeSettings, key: string): unknown {
  return settings.find((layer) => layer.values[key] !== undefined)?.values[key];
}
