// Everything that holds for one directory: read at the edge, then resolved.

import { join } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import { digest } from "../../protocol/paths.ts";
import type { Diagnostic, TrustStatus } from "../../protocol/status.ts";
import { describeDiagnostic } from "../../protocol/words.ts";
import { loadPlugin } from "../components/load-plugin.ts";
import type { Plugin } from "../components/model.ts";
import { mergeLayers, readLayers, withoutRepositoryKeys } from "../config/layers.ts";
import type { Candidate, Source, Survey } from "../discovery/candidate.ts";
import { claudePluginsDirectory, readClaudeSettings, withoutRepositorySettings } from "../discovery/claude-settings.ts";
import { discover } from "../discovery/discover.ts";
import { agentsPluginsDirectory, readSources } from "../discovery/sources.ts";
import { Inputs } from "../files/inputs.ts";
import { findRepository } from "../files/repository.ts";
import { type Member, resolveMembers } from "./members.ts";
import { inSlices } from "./slices.ts";
import { assessTrust, pluginClaims, settingsClaims } from "./trust.ts";

export interface ActivePlugin extends Member {
  plugin: Plugin;
  dataDirectory: string;
}

export interface Project extends Survey {
  sources: Source[];
  candidates: Candidate[];
  members: Member[];
  /** The plugins that are on, in the order in which they claim names and their hooks merge. */
  active: ActivePlugin[];
  diagnostics: Diagnostic[];
  trust: TrustStatus;
  /** Settings, registries, and the hook files of the plugins that have hooks. */
  hookInputs: Inputs;
  /** Set when `strict` keeps everything but guards out. */
  strictError?: string;
}

/** Reads settings alone, the repository's included. */
function surveyDirectory(context: ClientContext): Survey {
  const inputs = new Inputs();
  const { env } = context;
  const directory = inputs.realPath(context.directory) ?? context.directory;
  const repository = findRepository(inputs, directory);
  const layers = readLayers(inputs, { ...context, directory }, repository.root);
  const claude = readClaudeSettings(inputs, env, directory, repository);
  return { env, directory, repository, layers, config: mergeLayers(layers), claude, inputs, rootInputs: new Inputs() };
}

function withoutRepository(survey: Survey): Survey {
  const layers = withoutRepositoryKeys(survey.layers);
  return { ...survey, layers, config: mergeLayers(layers), claude: withoutRepositorySettings(survey.claude) };
}

async function load(
  candidates: Candidate[],
  isWanted: (candidate: Candidate) => boolean,
  checked?: Set<Plugin>,
): Promise<Member[]> {
  const members: Member[] = [];
  for await (const candidate of inSlices(candidates)) {
    const { location } = candidate;
    members.push({ ...candidate, plugin: location && isWanted(candidate) ? loadPlugin(location, checked) : undefined });
  }
  return members;
}

function activate(survey: Survey, members: Member[]): ActivePlugin[] {
  const isStandalone = ({ location }: Member): number => Number(Boolean(location?.standalone));
  const on = members.filter(({ reason }) => !reason);
  on.sort((a, b) => isStandalone(b) - isStandalone(a) || (a.id < b.id ? -1 : 1));
  const shared = join(agentsPluginsDirectory(survey.env), "data");
  const existing = new Set(survey.inputs.list(shared));
  const claimed = new Set<string>();
  return on.map((member) => {
    const plain = member.id.replace(/[^\w-]/g, "-");
    // a.b@x and a-b@x would otherwise share one folder.
    const name = claimed.has(plain) ? `${plain}-${digest(member.id, 8)}` : plain;
    claimed.add(name);
    const isClaudes = member.source.isClaudesOwn && !existing.has(name);
    const parent = isClaudes ? join(claudePluginsDirectory(survey.env), "data") : shared;
    return { ...member, plugin: member.plugin as Plugin, dataDirectory: join(parent, name) };
  });
}

function findStrictError(diagnostics: Diagnostic[], members: Member[]): string | undefined {
  const wanted = members.filter(({ reason, plugin }) => !reason || reason === plugin?.rejection);
  const all = [...diagnostics, ...wanted.flatMap(({ plugin }) => plugin?.inputs.diagnostics ?? [])];
  const first = all.find(({ level }) => level === "error");
  return first && `strict is set, so no plugin loads. ${describeDiagnostic(first)}`;
}

interface Settings {
  /** Without what the repository says, unless it is trusted. */
  survey: Survey;
  sources: Source[];
  trust: TrustStatus;
  /** With the repository's own, whether they may load or not. */
  candidates: Candidate[];
}

/** Loads only the plugins that the repository supplies, which trust is about. */
export async function resolveSettings(context: ClientContext): Promise<Settings> {
  // What the repository asks for is read as if it were trusted, to show it and to notice changes. Nothing runs.
  const asked = surveyDirectory(context);
  const own = withoutRepository(asked);
  const asksForMore = JSON.stringify([asked.layers, asked.claude]) !== JSON.stringify([own.layers, own.claude]);
  const askedSources = readSources(asked);
  const askedCandidates = discover(asked, askedSources);
  const supplied = await load(
    askedCandidates.filter(({ isFromRepository }) => isFromRepository),
    () => true,
  );
  const claims = supplied.flatMap(({ id, plugin }) => (plugin ? pluginClaims(id, plugin) : []));
  const trust = assessTrust(asked, [...settingsClaims(asked), ...claims]);

  const isTrusted = trust.state === "trusted";
  const survey = isTrusted ? asked : own;
  const isAsAsked = isTrusted || !asksForMore;
  const sources = isAsAsked ? askedSources : readSources(own);
  const candidates = isAsAsked ? askedCandidates : discover(own, sources);
  const withheld = supplied.filter(({ id }) => !candidates.some((candidate) => candidate.id === id));
  return { survey, sources, trust, candidates: [...candidates, ...withheld] };
}

/** Trust rests on what the repository's plugins hold, so with any of those the settings are always read again. */
function settingsIfFresh(project: Project | undefined): Settings | undefined {
  if (!project || project.candidates.some(({ isFromRepository }) => isFromRepository)) return undefined;
  const { sources, trust, candidates, inputs, rootInputs } = project;
  return inputs.isFresh() && rootInputs.isFresh() ? { survey: project, sources, trust, candidates } : undefined;
}

/** `last.checked` are plugins that the caller has found unchanged already. */
export async function resolveProject(
  context: ClientContext,
  last: { project?: Project; checked?: Set<Plugin> } = {},
): Promise<Project> {
  const { survey, sources, trust, candidates } = settingsIfFresh(last.project) ?? (await resolveSettings(context));
  const found = await load(candidates, (one) => one.decision.enabled || one.isFromRepository, last.checked);
  const { members, diagnostics: clashes } = resolveMembers(
    found,
    trust.state === "trusted" || trust.state === "nothing",
  );

  const unique = new Map([...survey.inputs.diagnostics, ...clashes].map((one) => [JSON.stringify(one), one]));
  const diagnostics = [...unique.values()];
  const strictError = survey.config.strict ? findStrictError(diagnostics, members) : undefined;
  const active = activate(survey, members);
  const hookInputs = new Inputs();
  hookInputs.include(survey.inputs);
  for (const { plugin } of members) if (plugin?.hooks.length) hookInputs.include(plugin.hookInputs);
  return {
    ...survey,
    env: context.env,
    sources,
    candidates,
    members,
    active,
    diagnostics,
    trust,
    hookInputs,
    strictError,
  };
}

/** The plugins whose components are handed to hosts. */
export function injected(project: Project): ActivePlugin[] {
  return project.strictError ? [] : project.active;
}
