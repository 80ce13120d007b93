// Reads the config's layers and merges them. A wrong key costs that key alone.
import { dirname, join } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import { type Environment, homeDirectory, xdgHome } from "../../protocol/paths.ts";
import type { Inputs } from "../files/inputs.ts";
import { isObject, type JsonObject, readJsonOrLastGood } from "../files/json.ts";
import { readHostOptions } from "./host-config.ts";
import { type Config, type ConfigInput, type ConfigKey, configSchema } from "./schema.ts";

export type Scope = "options" | "project" | "user";

export interface LayerFile {
  scope: Scope;
  /** Absent for options that a host handed over. */
  file?: string;
}

export interface Layer extends LayerFile {
  /** What relative paths start from. */
  base: string;
  values: ConfigInput;
}

/** All that a repository may say before it is trusted. */
export const SWITCH_KEYS: ConfigKey[] = ["$schema", "enabledPlugins", "blockedPlugins"];
const USER_ONLY_KEYS: ConfigKey[] = ["pluginOptions", "recall", "plugins"];

export function userConfigFile(env: Environment): string {
  return join(xdgHome(env, "CONFIG"), "opencode/ocb.jsonc");
}

/** Highest first. In the home directory, the user's files are not also the project's. */
export function layerFiles(env: Environment, repository: string): Required<LayerFile>[] {
  const user = join(homeDirectory(env), ".agents");
  const project = join(repository, ".agents");
  const files: Required<LayerFile>[] = [
    { scope: "project", file: join(project, "ocb.jsonc") },
    { scope: "project", file: join(project, "agent-plugin-support.json") },
    { scope: "user", file: userConfigFile(env) },
    { scope: "user", file: join(user, "agent-plugin-support.json") },
    { scope: "project", file: join(project, "plugins.json") },
    { scope: "user", file: join(user, "plugins.json") },
    { scope: "user", file: join(xdgHome(env, "CONFIG"), "opencode/aexol-opencode-tui.jsonc") },
  ];
  return files.filter(
    ({ scope, file }) => scope === "user" || !files.some((f) => f.scope === "user" && f.file === file),
  );
}

/** Removes the value at the path or, where a required one is missing, the nearest that holds it. */
function removeAt(root: JsonObject, path: PropertyKey[]): void {
  const parent = path.slice(0, -1).reduce<unknown>((value, key) => (value as JsonObject)[key as string], root);
  const key = path.at(-1) as string | number;
  if (Array.isArray(parent)) parent.splice(key as number, 1);
  else if (isObject(parent) && Object.hasOwn(parent, key)) delete parent[key];
  else removeAt(root, path.slice(0, -1));
}

export function keepValidKeys(raw: JsonObject, warn: (message: string) => void): ConfigInput {
  const values: JsonObject = JSON.parse(JSON.stringify(raw));
  for (;;) {
    const issues = configSchema.safeParse(values).error?.issues ?? [];
    // Last first, so that removing an item of a list leaves the places of the others as they were.
    const unknown = issues.filter((issue) => issue.code === "unrecognized_keys");
    const last = issues.at(-1);
    if (!last) return values as ConfigInput;
    for (const { path, keys } of unknown) {
      for (const key of keys) {
        warn(`Unknown key "${[...path, key].join(".")}" is ignored.`);
        removeAt(values, [...path, key]);
      }
    }
    if (unknown.length > 0) continue;
    warn(`"${last.path.join(".")}" is ignored: ${last.message.replace("Invalid input: ", "")}.`);
    removeAt(values, last.path);
  }
}

function toLayer(inputs: Inputs, origin: LayerFile, raw: JsonObject, base: string): Layer {
  const warn = (message: string): void =>
    inputs.warn(origin.file, origin.file ? message : `Plugin options: ${message}`);
  const values = keepValidKeys(raw, warn);
  for (const key of origin.scope === "project" ? USER_ONLY_KEYS : []) {
    if (key in values) warn(`"${key}" is ignored: it can be set only in your own config.`);
    delete values[key];
  }
  return { ...origin, base, values };
}

/** The layers that exist, highest first. */
export function readLayers(inputs: Inputs, context: ClientContext, repository: string): Layer[] {
  const options = context.options ? { values: context.options } : readHostOptions(inputs, context, repository);
  const origin: LayerFile = { scope: "options", file: "file" in options ? options.file : undefined };
  const layers = [toLayer(inputs, origin, options.values, context.directory)];
  for (const layerFile of layerFiles(context.env, repository)) {
    const raw = readJsonOrLastGood(inputs, layerFile.file);
    if (raw) layers.push(toLayer(inputs, layerFile, raw, dirname(layerFile.file)));
  }
  return layers;
}

export function withoutRepositoryKeys(layers: Layer[]): Layer[] {
  return layers.map((layer) => {
    if (layer.scope !== "project") return layer;
    const switches = Object.entries(layer.values).filter(([key]) => SWITCH_KEYS.includes(key as ConfigKey));
    return { ...layer, values: Object.fromEntries(switches) };
  });
}

function mergeValues(lower: unknown, higher: unknown): unknown {
  if (!isObject(lower) || !isObject(higher)) return higher;
  const merged = Object.entries(higher).map(([key, value]) => [key, mergeValues(lower[key], value)]);
  return { ...lower, ...Object.fromEntries(merged) };
}

/** Objects merge by key and anything else is replaced, except `blockedPlugins`, which only grows. */
export function mergeLayers(layers: Layer[]): Config {
  const merged = layers.reduceRight<unknown>((lower, layer) => mergeValues(lower, layer.values), {});
  const blockedPlugins = [...new Set(layers.flatMap((layer) => layer.values.blockedPlugins ?? []))];
  return { ...configSchema.parse(merged), blockedPlugins };
}
