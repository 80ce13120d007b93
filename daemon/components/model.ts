// The one model that every plugin format is parsed into. It knows no host and no project.
import type { OptionValue } from "../config/schema.ts";
import type { Inputs } from "../files/inputs.ts";
import type { JsonObject } from "../files/json.ts";

export type PluginFormat = "claude" | "agent-plugins";

/** A command or a skill. Both are slash commands and both are offered to the model. The text stays on disk. */
export interface Prompt {
  kind: "command" | "skill";
  /** From the path, without the plugin's prefix. */
  name: string;
  /** The frontmatter's own name, which it answers to as well. */
  alias?: string;
  /** For a command written inline in a manifest, that manifest. */
  file: string;
  inlineText?: string;
  /** Only with one is it listed to the model. */
  description?: string;
  firstLine: string;
  whenToUse?: string;
  argumentHint?: string;
  argumentNames: string[];
  isUserInvocable: boolean;
  isModelInvocable: boolean;
  allowedTools: string[];
  disallowedTools: string[];
  model?: string;
  /** The agent that runs it in a session of its own. */
  fork?: string;
  hooks: Hook[];
  /** A strict YAML parser reads the frontmatter as we do. */
  isStrictYaml: boolean;
}

export interface Agent {
  name: string;
  file: string;
  description?: string;
  prompt: string;
  /** Absent means all. */
  tools?: string[];
  disallowedTools: string[];
  skills: string[];
  model?: string;
  /** Fields that OpenCode has too, still unchecked. */
  hostFields: Record<"mode" | "temperature" | "topP" | "steps" | "hidden" | "color" | "variant", unknown>;
}

export type HookAction =
  | { type: "command"; command: string; args?: string[] }
  | { type: "http"; url: string; headers?: Record<string, string>; allowedEnvVars?: string[] }
  | { type: "prompt" | "agent"; prompt: string; model?: string; continueOnBlock?: boolean };

export interface Hook {
  /** `Event:2` for an event's second hook, after the skill's name where a skill declares it. */
  name: string;
  file: string;
  event: string;
  matcher: string;
  condition?: string;
  action: HookAction;
  timeoutSeconds?: number;
  isAsync: boolean;
  wakes: boolean;
  wakeMessage?: string;
  isOnce: boolean;
  blocksOnFailure: boolean;
  statusMessage?: string;
}

/** Variables are still unexpanded, because their values are the client's. */
export type Server = { name: string; file: string; format: PluginFormat } & (
  | { type: "stdio"; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { type: "http" | "sse"; url: string; headers: Record<string, string> }
);

export interface LanguageServer {
  name: string;
  file: string;
  command: string[];
  extensions: string[];
  env: Record<string, string>;
  initialization?: JsonObject;
}

export interface OutputStyle {
  name: string;
  file: string;
  description?: string;
  text: string;
  isForced: boolean;
}

export interface PluginOption {
  default?: OptionValue;
  isSensitive: boolean;
  isRequired: boolean;
}

export interface Plugin {
  /** The manifest's name, which prefixes its components. Empty for Claude's set-up outside plugins. */
  name: string;
  root: string;
  format: PluginFormat;
  hasDualManifest: boolean;
  version?: string;
  description?: string;
  /** Why nothing of it loads. */
  rejection?: string;
  dependencies: string[];
  options: Record<string, PluginOption>;
  prompts: Prompt[];
  agents: Agent[];
  hooks: Hook[];
  servers: Server[];
  skippedServers: { name: string; reason: string }[];
  languageServers: LanguageServer[];
  outputStyles: OutputStyle[];
  instructions?: string;
  binDirectory?: string;
  mainAgent?: string;
  /** All that was read, and the diagnostics. */
  inputs: Inputs;
  /** The few files that decide its hooks, which are checked before every tool call. */
  hookInputs: Inputs;
}

export function emptyPlugin(
  name: string,
  root: string,
  format: PluginFormat,
  inputs: Inputs,
  hookInputs: Inputs,
): Plugin {
  const components = { prompts: [], agents: [], hooks: [], servers: [], languageServers: [], outputStyles: [] };
  const basics = { name, root, format, hasDualManifest: false, dependencies: [], options: {}, skippedServers: [] };
  return { ...basics, ...components, inputs, hookInputs };
}

export function qualify(plugin: Plugin, name: string): string {
  return plugin.name ? `${plugin.name}:${name}` : name;
}

/** A plugin's own hooks, then those that its commands and skills bring. */
export function allHooks(plugin: Plugin): Hook[] {
  return [...plugin.hooks, ...plugin.prompts.flatMap((prompt) => prompt.hooks)];
}
