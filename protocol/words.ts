import type { PluginStatus } from "./status.ts";

export type ComponentKind = keyof PluginStatus["components"];

/** What one component of each kind is called, in the order in which people are shown them. */
export const COMPONENT_NOUNS = Object.entries({
  commands: "command",
  agents: "agent",
  skills: "skill",
  hooks: "hook",
  mcp: "MCP server",
  lsp: "language server",
  outputStyles: "output style",
} satisfies Record<ComponentKind, string>) as [ComponentKind, string][];

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
