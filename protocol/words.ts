// How the commands, the status page and the TUI name and count things.
import type { PluginStatus } from "./status.ts";

export const COMPONENT_NOUNS: Record<keyof PluginStatus["components"], string> = {
  commands: "command",
  agents: "agent",
  skills: "skill",
  hooks: "hook",
  mcp: "MCP server",
  lsp: "language server",
  outputStyles: "output style",
};

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
