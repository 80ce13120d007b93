import { createClient } from "../../protocol/client.ts";
import type { ClientContext } from "../../protocol/context.ts";
import { resolutionLog } from "../../protocol/resolution-log.ts";
import type { Diagnostic, ProjectStatus } from "../../protocol/status.ts";
import { describeDiagnostic } from "../../protocol/words.ts";
import { cliContext, paint, printable } from "./output.ts";

export interface JsonOption {
  json?: boolean;
}

async function resolveHere(context: ClientContext, usesCache: boolean): Promise<ProjectStatus> {
  if (usesCache) (await import("../components/plugin-cache.ts")).openPluginCache(context.env);
  return (await import("../index/status.ts")).projectStatus(context);
}

/** A running daemon has the plugins parsed already, and knows the hooks' runs. Without one, the same code runs here. */
export async function fetchStatus({ usesCache = true }: { usesCache?: boolean } = {}): Promise<ProjectStatus> {
  const context = cliContext();
  const status = await createClient(context.env)
    .call("plugins", { context }, { neverStart: true })
    .catch(() => resolveHere(context, usesCache));
  if (context.env.OPENCODE_AGENT_PLUGIN_SUPPORT_DEBUG === "1") {
    for (const line of resolutionLog(status.plugins)) console.error(printable(line));
  }
  return status;
}

export function diagnosticLine(diagnostic: Diagnostic): string {
  const { level } = diagnostic;
  return `${paint(level === "error" ? "red" : "yellow", level)} ${printable(describeDiagnostic(diagnostic))}`;
}
