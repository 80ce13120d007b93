// The only way plugin and settings files are read. It remembers what it looked at, so that a result can be
// checked against the disk by `stat` alone. Bad files become diagnostics, never exceptions.

import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import type { Pass } from "../../protocol/session.ts";
import { ABSENT, identityOf, stampsHold, statOf, versionOf } from "../../protocol/stamps.ts";
import type { Diagnostic } from "../../protocol/status.ts";
import { messageOf } from "../../protocol/text.ts";
import { MAX_FILE_BYTES } from "../limits.ts";

export type EntryKind = "file" | "directory" | "other";

/** File times tick in steps of a few milliseconds, so a file this new may change again and keep its times. */
const CLOCK_TICK_MS = 10;

const decoder = new TextDecoder();

export class Inputs {
  readonly diagnostics: Diagnostic[] = [];
  private readonly versions = new Map<string, number | null>();
  private readonly identities = new Map<string, number | null>();
  /** See `listOnce`. The names are in lower case, for macOS. */
  private listing?: { directory: string; names: Set<string> };
  /** When the newest of the files last changed. */
  changedAt = 0;

  error(file: string | undefined, message: string): undefined {
    this.diagnostics.push({ level: "error", file, message });
  }

  warn(file: string | undefined, message: string): undefined {
    this.diagnostics.push({ level: "warning", file, message });
  }

  /** `checked` are paths that the caller has found unchanged already. */
  isFresh(checked?: Set<string>): boolean {
    const { versions, identities } = this;
    return stampsHold({
      versions,
      identities: checked ? [...identities].filter(([path]) => !checked.has(path)) : identities,
    });
  }

  stamps(): Pick<Pass, "versions" | "identities"> {
    return { versions: [...this.versions], identities: [...this.identities] };
  }

  /** A path's version covers its identity too. Two looks that saw different things cannot both be current. */
  private record(kind: "versions" | "identities", path: string, stamp: number | null): void {
    if (kind === "versions") this.identities.delete(path);
    else if (this.versions.has(path)) return;
    const earlier = this[kind].get(path);
    this[kind].set(path, earlier === undefined || earlier === stamp ? stamp : null);
  }

  /** The files and folders whose contents were read, or would have been. */
  paths(): string[] {
    return [...this.versions.keys()];
  }

  /** Takes on what another reader looked at and found. */
  include(other: Inputs): void {
    for (const kind of ["versions", "identities"] as const) {
      for (const [path, stamp] of other[kind])
        if (stamp !== ABSENT || !this.isKnownAbsent(path)) this.record(kind, path, stamp);
    }
    this.diagnostics.push(...other.diagnostics);
    this.changedAt = Math.max(this.changedAt, other.changedAt);
  }

  /** Makes the result depend on the path's contents. */
  track(path: string): Stats | undefined {
    if (this.isKnownAbsent(path)) return undefined;
    const stats = statOf(path);
    this.changedAt = Math.max(this.changedAt, stats?.ctimeMs ?? 0);
    const isSettled = !stats || Math.abs(Date.now() - stats.ctimeMs) > CLOCK_TICK_MS;
    this.record("versions", path, isSettled ? versionOf(stats) : null);
    return stats;
  }

  kind(path: string): EntryKind | undefined {
    if (this.isKnownAbsent(path)) return undefined;
    const stats = statOf(path);
    this.record("identities", path, identityOf(stats));
    if (!stats) return undefined;
    return stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
  }

  realPath(path: string): string | undefined {
    try {
      return this.kind(path) ? realpathSync.native(path) : undefined;
    } catch {
      // It was removed in between, so this result is stale already.
      this.record("versions", path, null);
      return undefined;
    }
  }

  /** Sorted names, or none when the path is no folder. */
  list(directory: string): string[] {
    if (!this.track(directory)?.isDirectory()) return [];
    try {
      return readdirSync(directory).sort();
    } catch (error) {
      return this.error(directory, `Cannot be listed: ${messageOf(error)}`) ?? [];
    }
  }

  /** Lists a folder, whose version from then on vouches for all that it lacks, in place of a look at each path. */
  listOnce(directory: string): void {
    const names = this.list(directory).map((name) => name.normalize().toLowerCase());
    if (names.length > 0) this.listing = { directory: `${directory}/`, names: new Set(names) };
  }

  private isKnownAbsent(path: string): boolean {
    if (!this.listing || !path.startsWith(this.listing.directory)) return false;
    const [name = ""] = path.slice(this.listing.directory.length).split("/", 1);
    return !this.listing.names.has(name.normalize().toLowerCase());
  }

  /** Undefined when the file is missing, or unusable with a diagnostic that says why. */
  text(file: string): string | undefined {
    const stats = this.track(file);
    if (!stats) return undefined;
    if (!stats.isFile()) return this.error(file, "Is not a regular file.");
    if (stats.size > MAX_FILE_BYTES) return this.error(file, `Is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    try {
      const bytes = readFileSync(file);
      if (bytes.includes(0)) return this.error(file, "Is UTF-16 or binary. Save it as UTF-8.");
      if (!isUtf8(bytes)) this.warn(file, "Is not valid UTF-8, so some characters are lost. Save it as UTF-8.");
      return decoder.decode(bytes);
    } catch (error) {
      return this.error(file, `Cannot be read: ${messageOf(error)}`);
    }
  }
}
