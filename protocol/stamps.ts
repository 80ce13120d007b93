// What a result was made from, in a form that `stat` alone can check, in the daemon or in a client.
import { type Stats, statSync } from "node:fs";

export interface Stamps {
  /** Paths whose contents mattered. */
  versions: Iterable<[path: string, version: number | null]>;
  /** Paths of which only the presence mattered. */
  identities: Iterable<[path: string, identity: number | null]>;
}

export const ABSENT = -1;

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A loop, a file in place of a folder or a missing permission: to every caller, nothing usable is there.
    return undefined;
  }
}

export function identityOf(stats: Stats | undefined): number {
  return stats ? stats.ino + stats.birthtimeMs : ABSENT;
}

/** Any write, rename or change of mode moves ctime, and unlike mtime it cannot be set back. */
export function versionOf(stats: Stats | undefined): number {
  return stats ? stats.ctimeMs + stats.ino + stats.size : ABSENT;
}

/** A stamp of null never holds. */
export function stampsHold({ versions, identities }: Stamps): boolean {
  for (const [path, version] of versions) if (versionOf(statOf(path)) !== version) return false;
  for (const [path, identity] of identities) if (identityOf(statOf(path)) !== identity) return false;
  return true;
}
