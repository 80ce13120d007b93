// The `${…}` variables of a plugin.

import { mkdirSync } from "node:fs";
import type { Environment } from "../../protocol/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import type { OptionValue } from "../config/schema.ts";
import { objectOr } from "../files/json.ts";
import type { ActivePlugin, Project } from "../index/project.ts";
import { log } from "../log.ts";

export type Variables = Record<string, string | undefined>;

const optionText = (value: OptionValue): string => (Array.isArray(value) ? value.join(",") : String(value));

export function pathVariables({ plugin, dataDirectory }: ActivePlugin, project: Project): Record<string, string> {
  const isStandard = plugin.format === "agent-plugins";
  return {
    CLAUDE_PLUGIN_ROOT: plugin.root,
    CLAUDE_PLUGIN_DATA: dataDirectory,
    CLAUDE_PROJECT_DIR: project.directory,
    ...(isStandard ? { PLUGIN_ROOT: plugin.root, PLUGIN_DATA: dataDirectory } : {}),
  };
}

export function ensureDataDirectory({ id, dataDirectory }: ActivePlugin): void {
  try {
    mkdirSync(dataDirectory, { recursive: true });
  } catch (error) {
    // Most of a plugin works without it, a guard above all.
    log.warn({ plugin: id, cause: messageOf(error) }, "The data directory cannot be created.");
  }
}

/** The values that the user has saved, in ocb's config or in Claude's own settings. A project's files have no say. */
export function savedOptions({ id }: ActivePlugin, project: Project, env: Environment): Record<string, string> {
  const fromClaude = project.claude
    .filter(({ scope }) => scope !== "project")
    .toReversed()
    .flatMap(({ values }) => Object.entries(objectOr(objectOr(objectOr(values.pluginConfigs)[id]).options)))
    .map(([key, value]) => [key, optionText(value as OptionValue)]);
  const fromConfig = Object.entries(project.config.pluginOptions[id] ?? {}).map(([key, value]) => [
    key,
    optionText(value).replace(/\{env:(\w+)\}/g, (_, name: string) => env[name] ?? ""),
  ]);
  return Object.fromEntries([...fromClaude, ...fromConfig]);
}

export function optionVariables(options: Record<string, string>): Variables {
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [`user_config.${key}`, value]));
}

/** Saved values over the manifest's defaults. */
export function effectiveOptions(owner: ActivePlugin, project: Project, env: Environment): Record<string, string> {
  const defaults = Object.entries(owner.plugin.options).flatMap(([key, option]) =>
    option.default === undefined || option.default === null ? [] : [[key, optionText(option.default)]],
  );
  return { ...Object.fromEntries(defaults), ...savedOptions(owner, project, env) };
}

/** For text that the model reads, which never gets a sensitive value. */
export function textVariables(owner: ActivePlugin, project: Project, env: Environment): Variables {
  const options = effectiveOptions(owner, project, env);
  for (const [key, { isSensitive }] of Object.entries(owner.plugin.options)) {
    if (isSensitive) options[key] = `[the sensitive option "${key}" is withheld]`;
  }
  return { ...pathVariables(owner, project), ...optionVariables(options) };
}

export function variableNamed(variables: Variables, name: string): string | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}

/** One pass. A name that has no value stays as it is written. */
export function substitute(text: string, variables: Variables): string {
  return text.replace(/\$\{([\w.-]+)\}/g, (written, name: string) => variableNamed(variables, name) ?? written);
}

/** As `substitute`, with the environment and `${NAME:-default}` too, for the definitions of servers. */
export function substituteWithEnvironment(text: string, variables: Variables, env: Environment): string {
  return text.replace(/\$\{([\w.-]+)(?::-([^{}]*))?\}/g, (written, name: string, fallback: string | undefined) => {
    const value = variableNamed(variables, name) ?? (name.startsWith("user_config.") ? "" : env[name]);
    return fallback === undefined ? (typeof value === "string" ? value : written) : value || fallback;
  });
}
