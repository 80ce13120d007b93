import type { PluginStatus } from "./status.ts";

/** How each plugin was found and decided, for OPENCODE_AGENT_PLUGIN_SUPPORT_DEBUG. */
export function resolutionLog(plugins: PluginStatus[]): string[] {
  return plugins.map(({ id, reason, root, resolvedVia, tried, sourcePath, sourceFile, source }) => {
    const place = root ? `found at ${root} (${resolvedVia})` : `not found in ${tried.join(", ") || "any place"}`;
    return `[ocb] ${id} from ${sourcePath}: ${place}; ${reason ? `off: ${reason}` : `on, by ${sourceFile ?? source}`}`;
  });
}
