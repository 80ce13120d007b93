// `/plugins` for a browser: one document, with no script and nothing to fetch.
import { createHash } from "node:crypto";
import type { Diagnostic, Health, HookRun, PluginStatus, ProjectStatus } from "../../protocol/status.ts";
import { COMPONENT_NOUNS, needsTrust, plural } from "../../protocol/words.ts";
import { type Content, Markup, markup } from "./markup.ts";

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --faint: light-dark(#5c6470, #9aa4b2); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 0 auto; padding: 1.5rem; }
body, td { overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: baseline; }
h1 { font-size: 1.5rem; margin: 0; }
h1 a { color: inherit; text-decoration: none; }
h2 { font-size: 1.15rem; margin: 1.5rem 0 0.25rem; }
h3 { font-size: 0.95rem; margin: 1.25rem 0 0.25rem; }
p, ul { margin: 0.4rem 0; }
code { font: 0.9em ui-monospace, monospace; }
details { border: 1px solid var(--line); border-radius: 6px; margin: 0.6rem 0; padding: 0.5rem 0.9rem; }
summary { cursor: pointer; }
summary > * { margin-right: 0.5rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: 0.25rem 1rem 0.25rem 0; border-top: 1px solid var(--line); }
th { border: 0; font-weight: normal; white-space: nowrap; }
th:first-child { width: 8rem; }
th:nth-child(2):not(:last-child) { width: 32%; }
th, .faint { color: var(--faint); }
.on { color: light-dark(#176f2c, #5fd07a); }
.warning { color: light-dark(#8a5a00, #e8b84a); }
.error { color: light-dark(#b3261e, #ff8a80); }
`;

export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": [
    "default-src 'none'",
    `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
    "frame-ancestors 'none'",
  ].join("; "),
};

const number = (value: number): string => value.toLocaleString("en-US");
const code = (text: string): Markup => markup`<code>${text}</code>`;

function table(title: string, head: string[], rows: Content[][]): Content {
  if (rows.length === 0) return undefined;
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  return markup`<h3>${title}</h3><table><tr>${head.map((cell) => markup`<th>${cell}</th>`)}</tr>${body}</table>`;
}

function diagnosticTable(diagnostics: Diagnostic[]): Content {
  const rows = diagnostics.map(({ level, file, message }) => [
    markup`<span class="${level}">${level}</span>`,
    [message, file && markup`<br><code class="faint">${file}</code>`],
  ]);
  return table("Diagnostics", ["Level", "Message"], rows);
}

function componentTable({ components }: PluginStatus): Content {
  const rows = COMPONENT_NOUNS.flatMap(([kind, noun]) =>
    components[kind].map((component) => [
      noun,
      code(component.name),
      "event" in component
        ? `${component.type} on ${component.event} ${component.matcher}${component.enabled ? "" : " (off)"}`
        : component.description,
    ]),
  );
  return table("Components", ["Kind", "Name", "Description"], rows);
}

function timingTable(runs: HookRun[]): Content {
  const rows = [...new Set(runs.map(({ hook }) => hook))].map((hook) => {
    const own = runs.filter((run) => run.hook === hook);
    const durations = own.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
    const times = [durations[durations.length >> 1], durations.at(-1)].map((ms = 0) => `${number(ms)} ms`);
    return [own.length, code(hook), ...times, own[0]?.outcome];
  });
  return table("Recent hook runs", ["Runs", "Hook", "Median", "Slowest", "Last outcome"], rows);
}

function pluginSection(plugin: PluginStatus, isOpen: boolean): Markup {
  const { id, version, enabled, reason, description, root, components, promptBytes } = plugin;
  const skipped = plugin.mcpSkipped.map(
    ({ name, reason }): Diagnostic => ({ level: "warning", message: `The MCP server ${name} is skipped: ${reason}` }),
  );
  const diagnostics = [...plugin.diagnostics, ...skipped];
  const worst = diagnostics.some(({ level }) => level === "error") ? "error" : "warning";
  const counts = COMPONENT_NOUNS.flatMap(([kind, noun]) => {
    const { length } = components[kind];
    return length > 0 ? plural(length, noun) : [];
  });
  return markup`<details${isOpen && enabled && " open"}>
<summary><strong>${id}</strong> <span class="${enabled ? "on" : "faint"}">${enabled ? "on" : `off: ${reason}`}</span>
<span class="faint">${[version ?? [], counts, enabled ? plural(promptBytes, "prompt byte") : []].flat().join(" · ")}</span>
${diagnostics.length > 0 && markup`<span class="${worst}">${plural(diagnostics.length, "diagnostic")}</span>`}</summary>
${description && markup`<p>${description}</p>`}${root && markup`<p class="faint">${code(root)}</p>`}
${diagnosticTable(diagnostics)}${componentTable(plugin)}${timingTable(plugin.hookRuns)}
</details>`;
}

/** With more than this many plugins, each starts folded. */
const MAX_UNFOLDED = 5;

function projectSection({ directory, plugins, diagnostics, trust, prompt, strictError }: ProjectStatus): Markup {
  const on = plugins.filter(({ enabled }) => enabled);
  return markup`<h2>${directory}</h2>
<p>${on.length} of ${plural(plugins.length, "plugin")} on.
Listings and tools add ${plural(prompt.bytes, "byte")} to each model request, of a budget of ${number(prompt.budget)}.</p>
${strictError && markup`<p class="error">${strictError}</p>`}
${needsTrust({ trust }) && markup`<p class="warning">What this repository brings stays off until you run ${code("ocb trust")}.</p>`}
${diagnosticTable(diagnostics)}
${[...on, ...plugins.filter(({ enabled }) => !enabled)].map((plugin) => pluginSection(plugin, on.length <= MAX_UNFOLDED))}`;
}

function projectList(directories: string[]): Markup {
  const link = (directory: string): Markup =>
    markup`<li><a href="/plugins?${String(new URLSearchParams({ directory }))}">${directory}</a></li>`;
  const none = markup`<p>None. Start OpenCode, or run ${code("ocb list")}, in a project.</p>`;
  return markup`<h2>Open projects</h2>${directories.length > 0 ? markup`<ul>${directories.map(link)}</ul>` : none}`;
}

export function renderPage(health: Health, projects: string[], status: ProjectStatus | undefined): string {
  const memory = `${Math.round(health.memoryBytes / 1e6)} MB`;
  const facts = [`version ${health.version}`, `pid ${health.pid}`, memory, plural(health.clients, "client")];
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ocb: ${status?.directory ?? "open projects"}</title>
<style>${new Markup(STYLE)}</style>
<header><h1><a href="/plugins">ocb</a></h1><span class="faint">${facts.join(" · ")}</span></header>
<main>${status ? projectSection(status) : projectList(projects)}</main>
</html>`.source;
}
