// Combines a Claude plugin's manifest with its marketplace entry into one list of what to load.
import { join, resolve } from "node:path";
import type { Inputs } from "../files/inputs.ts";
import { isObject, type JsonObject, listOf, objectOr, readJsonOrLastGood, stringOr } from "../files/json.ts";
import { isInside } from "../files/paths.ts";
import type { PluginOption } from "./model.ts";

export const CLAUDE_MANIFEST = ".claude-plugin/plugin.json";

export const COMPONENT_KEYS = [
  "commands",
  "agents",
  "skills",
  "hooks",
  "mcpServers",
  "lspServers",
  "outputStyles",
] as const;
export type ComponentKey = (typeof COMPONENT_KEYS)[number];

/** A plugin's entry in a marketplace's catalogue. */
export interface Entry {
  file: string;
  fields: JsonObject;
}

/** One value of a component key: a path that exists inside the plugin, or an inline definition. */
export type Declared = { origin: string; isFromEntry: boolean } & ({ path: string } | { inline: JsonObject });

export interface Manifest {
  /** The manifest's fields, over those of the entry. */
  fields: JsonObject;
  declared: Record<ComponentKey, Declared[]>;
  /** Keys whose default location is not read. */
  replaced: Set<ComponentKey>;
}

function declare(
  inputs: Inputs,
  root: string,
  key: ComponentKey,
  from: Entry,
  isFromEntry: boolean,
): Declared[] | string {
  const declared: Declared[] = [];
  const place = { origin: from.file, isFromEntry };
  for (const value of listOf(from.fields[key])) {
    const takesInline = key !== "agents" && key !== "skills" && key !== "outputStyles";
    if (isObject(value) && takesInline) declared.push({ ...place, inline: value });
    else if (typeof value !== "string") return `"${key}" must hold paths`;
    else if (/\.(mcpb|dxt)$/.test(value))
      inputs.warn(from.file, `The MCP bundle ${value} is skipped: OpenCode cannot run one.`);
    else if (!value.startsWith("./") && value !== ".") return `the path "${value}" in "${key}" must start with ./`;
    else if (key === "agents" && !value.endsWith(".md")) return `"agents" must list .md files, and "${value}" is none`;
    else {
      const path = declaredPath(inputs, root, value, from.file);
      if (path) declared.push({ ...place, path });
    }
  }
  return declared;
}

export function declaredPath(inputs: Inputs, root: string, value: string, origin: string): string | undefined {
  const path = resolve(root, value);
  if (!isInside(root, path)) return inputs.error(origin, `The path "${value}" leaves the plugin, so it is skipped.`);
  return inputs.kind(path) ? path : inputs.error(origin, `The path "${value}" does not exist.`);
}

/** Returns text when the whole plugin is rejected, as Claude Code would. */
export function readClaudeManifest(inputs: Inputs, root: string, entry: Entry | undefined): Manifest | string {
  const file = join(root, CLAUDE_MANIFEST);
  const own = readJsonOrLastGood(inputs, file);
  if (!own && inputs.kind(file)) return `${file} cannot be read`;
  if (own && !/^\S+$/.test(stringOr(own.name) ?? "")) return `${file}: "name" must be text without spaces`;
  const entryHas = (key: ComponentKey): boolean => entry?.fields[key] !== undefined;
  if (own && entry?.fields.strict === false && COMPONENT_KEYS.some(entryHas)) {
    return `both ${file} and its marketplace entry, which is not strict, define components`;
  }

  const declared = {} as Manifest["declared"];
  for (const key of COMPONENT_KEYS) {
    const takesEntry = entry && !(own && (key === "mcpServers" || key === "lspServers"));
    const fromManifest = own ? declare(inputs, root, key, { file, fields: own }, false) : [];
    const fromEntry = takesEntry ? declare(inputs, root, key, entry, true) : [];
    if (typeof fromManifest === "string") return `${file}: ${fromManifest}`;
    if (typeof fromEntry === "string") return `${entry?.file}: ${fromEntry}`;
    declared[key] = [...fromManifest, ...fromEntry];
  }
  const replaced = new Set<ComponentKey>((["commands", "agents", "outputStyles"] as const).filter((key) => own?.[key]));
  // Several plugins that share a marketplace's root each pick their own skills from it.
  if (entryHas("skills") && /^\.\/?$/.test(stringOr(entry?.fields.source) ?? "")) replaced.add("skills");
  return { fields: { ...entry?.fields, ...own }, declared, replaced };
}

export function parseDependencies(value: unknown): string[] {
  return listOf(value).flatMap((item) => {
    if (typeof item === "string") return item.replace(/@[\^~<>=].*$/, "");
    const { name, marketplace } = objectOr(item);
    return typeof name === "string" ? (marketplace ? `${name}@${marketplace}` : name) : [];
  });
}

export function parseOptions(value: unknown): Record<string, PluginOption> {
  const options = Object.entries(objectOr(value)).map(([key, raw]): [string, PluginOption] => {
    const { default: fallback, sensitive, required } = objectOr(raw);
    const given = isObject(fallback) ? undefined : (fallback as PluginOption["default"]);
    return [key, { default: given, isSensitive: sensitive === true, isRequired: required === true }];
  });
  return Object.fromEntries(options);
}
