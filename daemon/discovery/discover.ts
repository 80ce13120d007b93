// Finds every plugin for one directory, in the order in which they claim a name.
import type { Candidate, Source, Survey } from "./candidate.ts";
import { discoverClaudeTree } from "./claude-tree.ts";
import {
  discoverChildren,
  discoverExtraDirectories,
  discoverInline,
  discoverSkillsDirectories,
  discoverStandalone,
} from "./directories.ts";
import { idsSwitchedOn } from "./enablement.ts";

function discoverSource(survey: Survey, source: Source): Candidate[] {
  const registered = source.format === "agent-plugins" ? [] : discoverClaudeTree(survey, source);
  const roots = new Set(registered.map(({ location }) => location?.root));
  const children = source.format === "claude" ? [] : discoverChildren(survey, source);
  const found = [...registered, ...children.filter(({ location }) => !roots.has(location?.root))];
  return source.mirrorsClaude ? [...discoverInline(survey), ...found, ...discoverSkillsDirectories(survey)] : found;
}

export function discover(survey: Survey, sources: Source[]): Candidate[] {
  const { config } = survey;
  const active = config.skipInstalled ? [] : sources.filter((source) => source.enabled);
  const all = [
    ...(config.standalone ? discoverStandalone(survey) : []),
    ...discoverExtraDirectories(survey),
    ...active.flatMap((source) => discoverSource(survey, source)),
  ];
  const byId = new Map<string, Candidate>();
  for (const candidate of all) {
    const first = byId.get(candidate.id);
    if (!first?.location) byId.set(candidate.id, candidate.location ? candidate : (first ?? candidate));
    else if (candidate.location && candidate.location.root !== first.location.root) {
      survey.inputs.warn(candidate.location.root, `Is skipped: ${first.location.root} is also ${candidate.id}.`);
    }
  }
  const isMirroring = active.some((source) => source.mirrorsClaude);
  for (const id of config.skipInstalled ? [] : new Set(idsSwitchedOn(survey, isMirroring))) {
    const isKnown = byId.has(id) || id.endsWith("@builtin") || all.some((other) => other.formerIds?.includes(id));
    if (!isKnown) survey.inputs.warn(undefined, `${id} is switched on, but no source has it.`);
  }
  return [...byId.values()];
}
