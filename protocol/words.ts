// How plugins, trust and diagnostics are put to people, wherever they are shown.
import type { Diagnostic, PluginStatus, TrustStatus } from "./status.ts";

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

export function describeDiagnostic({ file, message }: Diagnostic): string {
  return file ? `${file}: ${message}` : message;
}

export const TRUST_NOTICES: Partial<Record<TrustStatus["state"], string>> = {
  untrusted: "This repository brings plugins or settings that stay off until you run `ocb trust`.",
  changed: "This repository's plugins or settings have changed, and stay off until you run `ocb trust` again.",
};

export function needsTrust({ trust }: { trust: TrustStatus }): boolean {
  return trust.state in TRUST_NOTICES;
}
