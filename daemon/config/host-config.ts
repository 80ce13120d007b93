// Finds ocb's entry in OpenCode's own config files.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ClientContext } from "../../protocol/context.ts";
import { type Environment, xdgHome } from "../../protocol/paths.ts";
import { Inputs } from "../files/inputs.ts";
import { isObject, type JsonObject, listOf, objectOr, readJson, stringOr } from "../files/json.ts";
import { resolveUserPath } from "../files/paths.ts";

export const PACKAGE_NAME = "opencode-ocb";

/** One item of a `plugin` or `plugins` list. */
export interface HostPluginEntry {
  key: "plugin" | "plugins";
  position: number;
  spec: string;
  options: JsonObject;
}

export function hostConfigDirectory(env: Environment): string {
  return join(xdgHome(env, "CONFIG"), "opencode");
}

/** Highest first. */
export function hostConfigFiles(directory: string): string[] {
  return ["opencode.jsonc", "opencode.json"].map((name) => join(directory, name));
}

export function hostPluginEntries(config: JsonObject): HostPluginEntry[] {
  return (["plugins", "plugin"] as const).flatMap((key) =>
    listOf(config[key]).flatMap((item, position) => {
      const [spec, options] = isObject(item) ? [item.package, item.options] : listOf(item);
      return typeof spec === "string" ? [{ key, position, spec, options: objectOr(options) }] : [];
    }),
  );
}

/** The folder that an entry names, unless it names an npm package. */
export function entryDirectory(spec: string, file: string, env: Environment): string | undefined {
  if (spec.startsWith("file:///")) return fileURLToPath(spec);
  return /^[./~]/.test(spec) ? resolveUserPath(spec, dirname(file), env) : undefined;
}

export function isOcbEntry(spec: string, file: string, env: Environment): boolean {
  const directory = entryDirectory(spec, file, env);
  if (!directory) return spec === PACKAGE_NAME || spec.startsWith(`${PACKAGE_NAME}@`);
  return stringOr(readJson(new Inputs(), join(directory, "package.json"))?.name) === PACKAGE_NAME;
}

/** The options that a host would hand to the shim, for clients that are not one. */
export function readHostOptions(
  inputs: Inputs,
  { env, directory }: ClientContext,
  repository: string,
): { file?: string; values: JsonObject } {
  const directories = [directory, repository].flatMap((parent) => [join(parent, ".opencode"), parent]);
  for (const file of [...new Set(directories), hostConfigDirectory(env)].flatMap(hostConfigFiles)) {
    inputs.track(file);
    // OpenCode reports the faults of its own config.
    const config = readJson(new Inputs(), file) ?? {};
    const entry = hostPluginEntries(config).find(({ spec }) => isOcbEntry(spec, file, env));
    if (entry) return { file, values: entry.options };
  }
  return { values: {} };
}
