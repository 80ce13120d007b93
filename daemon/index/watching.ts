// Tells a project's clients when its files change.
// Nothing relies on this for being right: every request checks the disk itself.

import { basename, dirname, join } from "node:path";
import type { FSWatcher } from "chokidar";
import { messageOf } from "../../protocol/text.ts";
import { Inputs } from "../files/inputs.ts";
import { log } from "../log.ts";
import { allWatchers, broadcast } from "../server/watchers.ts";
import { scheduleForgetting, watchedProjects } from "./forgetting.ts";
import { currentProject } from "./open-projects.ts";
import type { Project } from "./project.ts";

/** Enough for some 25 plugins that load in place. Past it, a change shows at the next prompt or request. */
const MAX_DIRECTORIES = 160;
/** Editors and installers write several times in a row. */
const SETTLE_MS = 25;
/** Watching costs start-up nothing when it begins a moment later. */
const REWATCH_DELAY_MS = 100;
/** Node reads events for as long as they come, so a flood in any watched folder would leave no time for requests. */
const MAX_EVENTS_PER_SECOND = 500;
const FLOOD_PAUSE_MS = 1000;

let watcher: FSWatcher | undefined;
let watchedSignature = "";
/** Paths whose own change matters, and folders in which any change does. */
let relevant = new Set<string>();
let listed = new Set<string>();
let recent = { since: 0, events: 0 };
let settling: NodeJS.Timeout | undefined;
let rewatching: NodeJS.Timeout | undefined;

/** Settings and registries, then the plugins that load in place, the latest to change first. */
function pathsOf(projects: Project[]): string[] {
  const inPlace = projects
    .flatMap(({ members }) => members)
    .flatMap(({ resolvedVia, plugin }) =>
      plugin && resolvedVia !== "installPath" && resolvedVia !== "cache" ? plugin.inputs : [],
    )
    .sort((a, b) => b.changedAt - a.changedAt);
  const settings = projects.flatMap(({ inputs }) => inputs);
  const read = [...settings, ...new Set(inPlace), ...projects.map(({ rootInputs }) => rootInputs)];
  return read.flatMap((inputs) => inputs.paths());
}

/** Every folder above a path is watched, which catches a root that is swapped and a folder that appears later. */
function plan(paths: string[]): { directories: Map<string, number | undefined>; names: Set<string> } {
  const probe = new Inputs();
  const directories = new Map<string, number | undefined>();
  const names = new Set<string>();
  function add(path: string): void {
    if (names.has(path) || directories.size >= MAX_DIRECTORIES) return;
    names.add(path);
    if (path !== dirname(path)) add(dirname(path));
    const real = probe.realPath(path);
    // A file that does not exist yet, behind a link, will appear under its folder's real path.
    const resolved = real ?? join(probe.realPath(dirname(path)) ?? dirname(path), basename(path));
    if (resolved !== path) add(resolved);
    else if (real && probe.kind(path) === "directory") directories.set(path, probe.track(path)?.birthtimeMs);
  }
  for (const path of paths) add(path);
  return { directories, names };
}

async function refreshClients(): Promise<void> {
  for (const { context } of allWatchers()) await currentProject(context);
  // The change may have been to a folder above the files, which no project depends on.
  scheduleWatching();
}

/** After the pause the disk is checked, and watching begins again. */
function pauseWatching(): void {
  void watcher?.close();
  watchedSignature = "";
  clearTimeout(rewatching);
  rewatching = setTimeout(() => void refreshClients(), FLOOD_PAUSE_MS);
}

function onRawEvent(_event: string, name: string | null, details: unknown): void {
  if (Date.now() - recent.since > 1000) recent = { since: Date.now(), events: 0 };
  if (++recent.events > MAX_EVENTS_PER_SECOND) pauseWatching();
  const directory = (details as { watchedPath: string }).watchedPath;
  if (!listed.has(directory) && !relevant.has(join(directory, name ?? ""))) return;
  clearTimeout(settling);
  settling = setTimeout(() => void refreshClients(), SETTLE_MS);
}

async function rewatch(): Promise<void> {
  const paths = pathsOf(watchedProjects());
  const { directories, names } = plan(paths);
  const probe = new Inputs();
  relevant = names;
  listed = new Set(paths.flatMap((path) => (names.has(path) && probe.realPath(path)) || []));
  const signature = JSON.stringify([...directories].sort());
  if (signature === watchedSignature) return;
  watchedSignature = signature;
  const { watch } = await import("chokidar");
  await watcher?.close();
  // Folders alone are watched. Their raw events name the file, at a fraction of the cost of a watch on each.
  watcher = watch([...directories.keys()], { depth: 0, ignoreInitial: true, ignored: (path) => !directories.has(path) })
    .on("raw", onRawEvent)
    .on("error", (error) => log.warn({ cause: messageOf(error) }, "Not every change will be announced."))
    // Covers what changed before the watches were in place.
    .on("ready", () => void refreshClients());
}

/** Call when a project was resolved, and when a client comes or goes. */
export function scheduleWatching(): void {
  clearTimeout(rewatching);
  rewatching = setTimeout(() => void rewatch(), REWATCH_DELAY_MS);
  scheduleForgetting();
}

export function announceChange(directory: string): void {
  for (const role of ["shim", "tui"] as const) broadcast(directory, role, { type: "changed" });
}
