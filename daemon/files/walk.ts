import { join } from "node:path";
import { MAX_COMPONENT_FILES, MAX_DIRECTORY_DEPTH } from "../limits.ts";
import type { Inputs } from "./inputs.ts";

/** The regular files below a folder, without hidden folders and `node_modules`. It stops at the limits. */
export function filesBelow(inputs: Inputs, top: string): string[] {
  const files: string[] = [];
  const visited = new Set<string | undefined>();
  function visit(directory: string, depth: number): void {
    const real = inputs.realPath(directory);
    if (depth > MAX_DIRECTORY_DEPTH || visited.has(real)) return;
    visited.add(real);
    for (const name of inputs.list(directory)) {
      if (files.length + visited.size > MAX_COMPONENT_FILES) return;
      const path = join(directory, name);
      const kind = inputs.kind(path);
      if (kind === "file") files.push(path);
      else if (kind === "directory" && !name.startsWith(".") && name !== "node_modules") visit(path, depth + 1);
    }
  }
  visit(top, 0);
  return files;
}
