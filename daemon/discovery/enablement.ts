// Decides whether a plugin is on. Never reads the disk.
import { objectOr } from "../files/json.ts";
import type { Decision, Survey } from "./candidate.ts";

export type Switches = Pick<Survey, "layers" | "claude">;

export const ON_BY_DEFAULT: Decision = { enabled: true, scope: "default" };

function decidedBy(enabled: boolean, scope: Decision["scope"], file: string | undefined): Decision {
  return { enabled, scope, file, reason: enabled ? undefined : `disabled in ${file ?? "the plugin options"}` };
}

/** `ids` are a plugin's id and its former ones. What ocb's own config says, which outranks Claude's settings. */
export function configDecision({ layers }: Pick<Switches, "layers">, ids: string[]): Decision | undefined {
  const blocker = layers.find(({ values }) => ids.some((id) => values.blockedPlugins?.includes(id)));
  if (blocker) {
    const reason = `listed in blockedPlugins in ${blocker.file ?? "the plugin options"}`;
    return { enabled: false, scope: blocker.scope, file: blocker.file, reason };
  }
  for (const { values, scope, file } of layers) {
    const value = ids.map((id) => values.enabledPlugins?.[id]).find((given) => typeof given === "boolean");
    if (value !== undefined) return decidedBy(value, scope, file);
  }
  return undefined;
}

export function claudeDecision({ claude }: Switches, ids: string[]): Decision | undefined {
  for (const { values, scope, file } of claude) {
    const value = ids.map((id) => objectOr(values.enabledPlugins)[id]).find((given) => given !== undefined);
    if (value !== undefined) return decidedBy(value === true, scope, file);
  }
  return undefined;
}

/** Every id that some layer switches on. */
export function idsSwitchedOn({ layers, claude }: Switches, includesClaude: boolean): string[] {
  const maps = [...layers, ...(includesClaude ? claude : [])].map(({ values }) => objectOr(values.enabledPlugins));
  return maps.flatMap((map) => Object.keys(map).filter((id) => map[id] === true));
}
