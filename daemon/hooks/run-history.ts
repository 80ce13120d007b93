// The latest runs of each plugin's hooks: when, how long and how they ended. Never what they were given.
import type { HookRun } from "../../protocol/status.ts";

const RUNS_PER_PLUGIN = 30;

const runs = new Map<string, Map<string, HookRun[]>>();

export function recordRun(directory: string, pluginId: string, run: HookRun): void {
  const byPlugin = runs.get(directory) ?? new Map<string, HookRun[]>();
  runs.set(directory, byPlugin.set(pluginId, [run, ...recentRuns(directory, pluginId)].slice(0, RUNS_PER_PLUGIN)));
}

export function recentRuns(directory: string, pluginId: string): HookRun[] {
  return runs.get(directory)?.get(pluginId) ?? [];
}

export function forgetRuns(isKept: (directory: string) => boolean): void {
  for (const directory of runs.keys()) if (!isKept(directory)) runs.delete(directory);
}
