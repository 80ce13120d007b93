import { dirname, join, resolve } from "node:path";
import type { Inputs } from "./inputs.ts";

export interface Repository {
  /** The git worktree that holds the directory, or the directory itself outside git. */
  root: string;
  /** The main checkout, which differs from `root` in a linked worktree. */
  mainRoot: string;
}

export function findRepository(inputs: Inputs, directory: string): Repository {
  for (let root = directory; ; root = dirname(root)) {
    const marker = join(root, ".git");
    const kind = inputs.kind(marker);
    if (kind) return { root, mainRoot: (kind === "file" && mainCheckoutOf(inputs, marker)) || root };
    if (root === dirname(root)) return { root: directory, mainRoot: directory };
  }
}

function mainCheckoutOf(inputs: Inputs, marker: string): string | undefined {
  const pointer = /^gitdir: (.+?)\s*$/m.exec(inputs.text(marker) ?? "")?.[1];
  if (!pointer) return undefined;
  const gitDirectory = resolve(dirname(marker), pointer);
  // A submodule has no `commondir`. The link back keeps a downloaded folder from posing as another's worktree.
  const common = inputs.text(join(gitDirectory, "commondir"))?.trim();
  const linkBack = inputs.text(join(gitDirectory, "gitdir"))?.trim();
  if (!common || !linkBack || inputs.realPath(resolve(gitDirectory, linkBack)) !== marker) return undefined;
  return dirname(resolve(gitDirectory, common));
}
