// Describes a project for `ocb list`, `/plugins` and the panel.
import type { ClientContext } from "../../protocol/context.ts";
import type { ComponentStatus, Diagnostic, PluginStatus, ProjectStatus } from "../../protocol/status.ts";
import { loadPlugin } from "../components/load-plugin.ts";
import { allHooks, type Plugin, type Prompt, qualify } from "../components/model.ts";
import { splitId } from "../discovery/candidate.ts";
import { effectiveOptions } from "../expansion/variables.ts";
import { recentRuns } from "../hooks/run-history.ts";
import { hookName, isSwitchedOn } from "../hooks/selection.ts";
import { checkHostFields, resolveModel } from "./host-agents.ts";
import { resolveServers } from "./host-servers.ts";
import type { Member } from "./members.ts";
import { currentProject } from "./open-projects.ts";
import type { ActivePlugin, Project } from "./project.ts";
import { instructionsOf } from "./system-text.ts";
import { currentView, type View } from "./view.ts";

interface Lookups {
  namesOf: Map<object, string[]>;
  skippedServers: Map<object, string>;
  active: Map<string, ActivePlugin>;
}

function componentsOf(
  member: Member,
  plugin: Plugin | undefined,
  project: Project,
  lookups: Lookups,
): PluginStatus["components"] {
  const isOn = lookups.active.has(member.id);
  const describe = (item: { name: string; file: string; description?: string }): ComponentStatus => ({
    name: plugin ? qualify(plugin, item.name) : item.name,
    names: (isOn && lookups.namesOf.get(item)) || [],
    description: item.description,
    file: item.file,
  });
  const prompts = (kind: Prompt["kind"]): ComponentStatus[] =>
    (plugin?.prompts ?? []).filter((prompt) => prompt.kind === kind).map(describe);
  return {
    commands: prompts("command"),
    agents: (plugin?.agents ?? []).map((agent) => ({
      ...describe(agent),
      inheritsModel: !resolveModel(agent.model, project.config),
    })),
    skills: prompts("skill"),
    hooks: (plugin ? allHooks(plugin) : []).map((hook) => {
      const name = hookName({ id: member.id, plugin: plugin as Plugin }, hook);
      const { event, matcher, action } = hook;
      return {
        ...describe(hook),
        name,
        event,
        matcher,
        type: action.type,
        enabled: isOn && isSwitchedOn(project, name, hook),
      };
    }),
    mcp: (plugin?.servers ?? []).map((server) => ({ ...describe(server), type: server.type })),
    lsp: (plugin?.languageServers ?? []).map(describe),
    outputStyles: (plugin?.outputStyles ?? []).map(describe),
  };
}

function missingOptions(owner: ActivePlugin, project: Project, context: ClientContext): Diagnostic[] {
  const values = effectiveOptions(owner, project, context.env);
  return Object.entries(owner.plugin.options)
    .filter(([key, { isRequired, isSensitive }]) => (isRequired || isSensitive) && !values[key])
    .map(([key]) => ({
      level: "warning",
      message: `The option "${key}" has no value. Set pluginOptions["${owner.id}"].${key} in your ocb.jsonc.`,
    }));
}

function describeMember(member: Member, view: View, context: ClientContext, lookups: Lookups): PluginStatus {
  const { project } = view;
  const { id, decision, source, location } = member;
  const plugin = member.plugin ?? (location && loadPlugin(location));
  const owner = lookups.active.get(id);
  const skipped = (plugin?.servers ?? []).flatMap((server) => {
    const reason = owner && lookups.skippedServers.get(server);
    return reason ? [{ name: server.name, reason }] : [];
  });
  const reason = member.reason ?? project.strictError ?? null;
  return {
    id,
    name: plugin?.name || splitId(id).name,
    version: plugin?.version,
    description: plugin?.description,
    enabled: reason === null,
    reason,
    source: decision.scope,
    sourceFile: decision.file ?? null,
    format: plugin?.format ?? "claude",
    sourcePath: source.path,
    sourceLabel: source.label,
    sourceFormat: source.format,
    dualManifest: plugin?.hasDualManifest ?? false,
    root: location?.root ?? null,
    resolvedVia: member.resolvedVia ?? null,
    tried: member.tried,
    components: componentsOf(member, plugin, project, lookups),
    mcpSkipped: [...(plugin?.skippedServers ?? []), ...skipped],
    promptBytes: owner
      ? (view.listing.bytesByPlugin.get(id) ?? 0) + Buffer.byteLength(instructionsOf(owner, project))
      : 0,
    hookRuns: recentRuns(project.directory, id),
    diagnostics: [
      ...(plugin?.inputs.diagnostics ?? []),
      ...(plugin?.agents ?? []).flatMap((agent) => checkHostFields(agent).diagnostics),
      ...(owner ? missingOptions(owner, project, context) : []),
    ],
  };
}

function statusOf(view: View, context: ClientContext): ProjectStatus {
  const { project, names } = view;
  const slashes = (commands: string[]): string[] => commands.map((name) => `/${name}`);
  const lookups: Lookups = {
    namesOf: new Map<object, string[]>([
      ...names.prompts.map(({ component, commands, listed }): [object, string[]] => [
        component,
        [...slashes(commands), ...(component.isModelInvocable ? [listed] : [])],
      ]),
      ...[...names.agents, ...names.servers].map(({ component, listed }): [object, string[]] => [component, [listed]]),
    ]),
    skippedServers: new Map(
      resolveServers(view, context).flatMap(({ named, server }) =>
        typeof server === "string" ? [[named.component, server]] : [],
      ),
    ),
    active: new Map(project.active.map((owner) => [owner.id, owner])),
  };
  return {
    directory: project.directory,
    plugins: project.members.map((member) => describeMember(member, view, context, lookups)),
    diagnostics: project.diagnostics,
    trust: project.trust,
    prompt: { bytes: view.listing.bytes, budget: project.config.promptBudget },
    strictError: project.strictError,
  };
}

export async function projectStatus(context: ClientContext): Promise<ProjectStatus> {
  return statusOf(currentView(await currentProject(context), context), context);
}
