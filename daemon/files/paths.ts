import { resolve, sep } from "node:path";
import { type Environment, homeDirectory } from "../../protocol/paths.ts";

/** Compares the paths as written; resolve links first where they matter. */
export function isInside(parent: string, path: string): boolean {
  return path === parent || path.startsWith(parent.endsWith(sep) ? parent : parent + sep);
}

/** A path as people write it in a config file: from `~`, `$HOME` or a base folder. */
export function resolveUserPath(path: string, base: string, env: Environment): string {
  return resolve(
    base,
    path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homeDirectory(env)),
  );
}
