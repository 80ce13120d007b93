// ocb's entries in OpenCode's config files, and its commands on PATH.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { bundlePath } from "../../protocol/launch.ts";
import { type Environment, homeDirectory } from "../../protocol/paths.ts";
import {
  entryDirectory,
  type HostPluginEntry,
  hostConfigDirectory,
  hostPluginEntries,
  isOcbEntry,
} from "../config/host-config.ts";
import { UserError } from "../errors.ts";
import { editJson, readForEdit, realTarget } from "../files/edit-json.ts";
import { isObject, type JsonObject } from "../files/json.ts";
import type { JsonEdit } from "../files/json-edits.ts";

/** One change to the user's set-up, planned before any is made. */
export interface Step {
  description: string;
  run(): unknown;
}

/** Each list is highest first. 2.x loads the TUI part from the server's entry, so it needs none of its own. */
export const HOST_FILES = {
  server: ["opencode.jsonc", "opencode.json", "config.json"],
  tui: ["tui.jsonc", "tui.json"],
};

const COMMANDS = ["ocb", "ocb-daemon"];

export function packageDirectory(): string {
  return dirname(dirname(bundlePath("ocb.js")));
}

export function ocbEntries(config: JsonObject, file: string, env: Environment): HostPluginEntry[] {
  return hostPluginEntries(config).filter(({ spec }) => isOcbEntry(spec, file, env));
}

/** Throws when one of them does not parse. */
export function existingFiles(names: string[], env: Environment): { file: string; config: JsonObject }[] {
  const files = names.map((name) => join(hostConfigDirectory(env), name)).filter(existsSync);
  return files.map((file) => ({ file, config: readForEdit(file).value }));
}

function addEdits(config: JsonObject, file: string, env: Environment): JsonEdit[] {
  const directory = packageDirectory();
  if (config.plugin !== undefined && !Array.isArray(config.plugin)) {
    throw new UserError(`${file}: "plugin" must be a list. Fix it first; nothing was changed.`);
  }
  // 1.x does not read `plugins`, so an entry there is not enough.
  const entry = ocbEntries(config, file, env).find(({ key }) => key === "plugin");
  if (!entry)
    return [config.plugin ? { path: ["plugin", -1], value: directory } : { path: ["plugin"], value: [directory] }];
  if (realTarget(entryDirectory(entry.spec, file, env) ?? "/") === directory) return [];
  // Another copy of ocb. Its options stay.
  const item = (config.plugin as unknown[])[entry.position];
  const inside = Array.isArray(item) ? [0] : isObject(item) ? ["package"] : [];
  return [{ path: ["plugin", entry.position, ...inside], value: directory }];
}

export function planRegistration(env: Environment): Step[] {
  return Object.values(HOST_FILES).flatMap((names) => {
    const existing = existingFiles(names, env);
    // A list in a higher file would replace the user's list in a lower one.
    const chosen = existing.find(({ config }) => config.plugin) ?? existing[0];
    const { file, config } = chosen ?? { file: join(hostConfigDirectory(env), names[1] ?? ""), config: {} };
    if (addEdits(config, file, env).length === 0) return [];
    return { description: `Add ocb to ${file}`, run: () => editJson(file, (current) => addEdits(current, file, env)) };
  });
}

function removeEdits(config: JsonObject, file: string, env: Environment): JsonEdit[] {
  return ocbEntries(config, file, env)
    .toReversed()
    .map(({ key, position }) => ({
      path: (config[key] as unknown[]).length > 1 ? [key, position] : [key],
      value: undefined,
    }));
}

export function planDeregistration(env: Environment): Step[] {
  return existingFiles([...Object.values(HOST_FILES).flat(), "cli.json"], env)
    .filter(({ file, config }) => removeEdits(config, file, env).length > 0)
    .map(({ file }) => ({
      description: `Remove ocb from ${file}`,
      run: () => editJson(file, (current) => removeEdits(current, file, env)),
    }));
}

export function findExecutable(name: string, path: string[]): string | undefined {
  return (name.includes("/") ? [name] : path.map((directory) => join(directory, name))).find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Without what `npm start` adds, which the user's shell will not have. */
export function userPath(env: Environment): string[] {
  return (env.PATH ?? "").split(delimiter).filter((directory) => directory && !/node_modules\/.*bin$/.test(directory));
}

export function linkDirectory(env: Environment): string {
  return join(homeDirectory(env), ".local/bin");
}

/** A link to any copy of ocb, even one that is gone. */
function isOurLink(link: string, name: string): boolean {
  return (
    Boolean(lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) &&
    readlinkSync(link).endsWith(`/dist/${name}.js`)
  );
}

export function planLinks(env: Environment): Step[] {
  return COMMANDS.flatMap((name) => {
    const link = join(linkDirectory(env), name);
    const target = bundlePath(`${name}.js`);
    const isInTheWay = lstatSync(link, { throwIfNoEntry: false }) || findExecutable(name, userPath(env));
    if (isOurLink(link, name) ? readlinkSync(link) === target : isInTheWay) return [];
    const run = (): void => {
      mkdirSync(dirname(link), { recursive: true });
      rmSync(link, { force: true });
      symlinkSync(target, link);
    };
    return { description: `Link ${link}`, run };
  });
}

export function planUnlinks(env: Environment): Step[] {
  return COMMANDS.flatMap((name) => {
    const link = join(linkDirectory(env), name);
    return isOurLink(link, name) ? { description: `Remove ${link}`, run: () => rmSync(link) } : [];
  });
}
