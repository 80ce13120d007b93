import type { PluginStatus } from "../../protocol/status.ts";
import { findPluginId } from "../config/plugin-id.ts";
import { preview } from "../recall/text.ts";
import { kilobytes } from "./list.ts";
import { paint, print, printJson } from "./output.ts";
import { diagnosticLine, fetchStatus, type JsonOption } from "./project-status.ts";
import { type Cell, printTable } from "./table.ts";

const MAX_DESCRIPTION_LENGTH = 70;

function section(title: string, rows: Cell[][]): void {
  if (rows.length === 0) return;
  console.log(`\n${paint("bold", title)}`);
  printTable([], rows, "  ");
}

function printPlugin(plugin: PluginStatus): void {
  const { components, diagnostics } = plugin;
  console.log(paint("bold", [plugin.id, plugin.version].filter(Boolean).join(" ")));
  if (plugin.description) print(plugin.description);
  const facts = [
    ["State", plugin.reason ? `off: ${plugin.reason}` : `on, by ${plugin.sourceFile ?? plugin.source}`],
    [
      "Root",
      plugin.root ? `${plugin.root} (${plugin.resolvedVia})` : `not found in ${plugin.tried.join(", ") || "any place"}`,
    ],
    ["Source", `${plugin.sourcePath} (${plugin.format})`],
    ["Prompt", kilobytes(plugin.promptBytes)],
  ];
  printTable([], facts, "  ");
  const titles = {
    commands: "Commands",
    skills: "Skills",
    agents: "Agents",
    mcp: "MCP servers",
    lsp: "Language servers",
    outputStyles: "Output styles",
  };
  for (const [kind, title] of Object.entries(titles)) {
    const items = components[kind as keyof typeof titles];
    section(
      title,
      items.map(({ name, names, description }) => [
        name,
        names.join(" "),
        ["dim", preview(description ?? "", MAX_DESCRIPTION_LENGTH)],
      ]),
    );
  }
  section(
    "Hooks",
    components.hooks.map(({ name, matcher, type, enabled }) => [name, matcher || "*", type, enabled ? "on" : "off"]),
  );
  section(
    "MCP servers left out",
    plugin.mcpSkipped.map(({ name, reason }) => [name, reason]),
  );
  if (diagnostics.length > 0) console.log(`\n${paint("bold", "Dropped, or different from Claude Code")}`);
  for (const diagnostic of diagnostics) console.log(`  ${diagnosticLine(diagnostic)}`);
}

function printRuns({ id, hookRuns }: PluginStatus): void {
  const rows = hookRuns.map(({ time, hook, event, durationMs, outcome }): Cell[] => [
    new Date(time).toLocaleTimeString(),
    hook,
    event,
    `${durationMs} ms`,
    [outcome === "ok" ? "green" : "yellow", outcome],
  ]);
  if (rows.length > 0) printTable(["TIME", "HOOK", "EVENT", "DURATION", "OUTCOME"], rows);
  else print(`No hook of ${id} has run in this directory since the daemon started.`);
}

export async function show(given: string, options: JsonOption & { hooks?: boolean }): Promise<void> {
  const { plugins } = await fetchStatus();
  const id = findPluginId(
    given,
    plugins.map((plugin) => plugin.id),
  );
  const plugin = plugins.find((candidate) => candidate.id === id) as PluginStatus;
  if (options.json) printJson(options.hooks ? { id, hookRuns: plugin.hookRuns } : plugin);
  else if (options.hooks) printRuns(plugin);
  else printPlugin(plugin);
}
