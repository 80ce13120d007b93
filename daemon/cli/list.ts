import { bundlePath } from "../../protocol/launch.ts";
import { shellWord } from "../../protocol/shell-word.ts";
import type { PluginStatus, ProjectStatus } from "../../protocol/status.ts";
import { needsTrust, plural, TRUST_NOTICES } from "../../protocol/words.ts";
import { UserError } from "../errors.ts";
import { paint, print, printJson } from "./output.ts";
import { diagnosticLine, fetchStatus, type JsonOption } from "./project-status.ts";
import { type Cell, printTable } from "./table.ts";

const KINDS = ["commands", "agents", "skills", "hooks", "mcp", "lsp"] as const;

export function kilobytes(bytes: number): string {
  return `${(bytes / 1000).toFixed(1)} KB`;
}

export function printFirstSteps(): void {
  print("No plugin is on yet. Install one with `claude plugin install NAME@MARKETPLACE`, or try the example:");
  print(`  ocb install-local ${shellWord(bundlePath("../examples/hello"))}`);
}

function row(plugin: PluginStatus): Cell[] {
  const { id, enabled, reason, components, promptBytes, diagnostics } = plugin;
  const counts = KINDS.map(
    (kind): Cell => (components[kind].length > 0 ? String(components[kind].length) : ["dim", "-"]),
  );
  const hasError = diagnostics.some(({ level }) => level === "error");
  const problems: Cell =
    diagnostics.length > 0 ? [hasError ? "red" : "yellow", plural(diagnostics.length, "diagnostic")] : "";
  return [
    id,
    enabled ? ["green", "on"] : ["dim", "off"],
    ...counts,
    enabled ? kilobytes(promptBytes) : ["dim", "-"],
    reason ?? problems,
  ];
}

function printStatus({ plugins, diagnostics, prompt, trust }: ProjectStatus): void {
  if (plugins.length === 0) printFirstSteps();
  else {
    printTable(["PLUGIN", "STATE", ...KINDS.map((kind) => kind.toUpperCase()), "PROMPT", "NOTE"], plugins.map(row));
    const on = plugins.filter(({ enabled }) => enabled).length;
    const budget = `Listings and tools add ${kilobytes(prompt.bytes)} to each request, of a budget of ${kilobytes(prompt.budget)}.`;
    console.log(
      paint("dim", `\n${on} of ${plural(plugins.length, "plugin")} on. ${budget}\n\`ocb show ID\` explains one.`),
    );
  }
  for (const diagnostic of diagnostics) console.error(diagnosticLine(diagnostic));
  if (needsTrust({ trust })) console.error(TRUST_NOTICES[trust.state]);
}

export async function list({ json }: JsonOption): Promise<void> {
  const status = await fetchStatus();
  if (json) printJson(status);
  else printStatus(status);
  if (status.strictError) throw new UserError(status.strictError);
}
