// A project's plugins in words.

import type { Diagnostic, PluginStatus, ProjectStatus } from "../../protocol/status.ts";
import { COMPONENT_NOUNS, plural } from "../../protocol/words.ts";

export function componentGroups({ components }: PluginStatus): { title: string; lines: string[] }[] {
  return COMPONENT_NOUNS.flatMap(([kind, noun]) => {
    const lines = components[kind].map((component) => {
      if ("event" in component) return `${component.name}  ${component.matcher}${component.enabled ? "" : " (off)"}`;
      return component.description ? `${component.name} · ${component.description}` : component.name;
    });
    return lines.length > 0 ? [{ title: plural(lines.length, noun), lines }] : [];
  });
}

/** Those that belong to no one plugin. */
export function projectProblems({ diagnostics, strictError }: ProjectStatus): Diagnostic[] {
  return strictError ? [{ level: "error", message: strictError }, ...diagnostics] : diagnostics;
}

export function errorCount(status: ProjectStatus): number {
  const own = status.plugins.filter(({ enabled }) => enabled).flatMap(({ diagnostics }) => diagnostics);
  return [...projectProblems(status), ...own].filter(({ level }) => level === "error").length;
}
