// Decides which of the plugins that were found take part. Never reads the disk.
import type { Diagnostic } from "../../protocol/status.ts";
import type { Plugin } from "../components/model.ts";
import { type Candidate, splitId } from "../discovery/candidate.ts";

export interface Member extends Candidate {
  /** Loaded only when it is on, or the repository's. */
  plugin?: Plugin;
  /** Why it is off. */
  reason?: string;
}

export const NEEDS_TRUST = "the repository supplies it; run `ocb trust` to switch it on";

function ownReason({ decision, problem, plugin, isFromRepository }: Member, isTrusted: boolean): string | undefined {
  if (!decision.enabled) return decision.reason;
  return isFromRepository && !isTrusted ? NEEDS_TRUST : (problem ?? plugin?.rejection);
}

/** Two marketplaces of one source may share a name, which the ladder then settles. */
function dropNamesakes(members: Member[], diagnostics: Diagnostic[]): void {
  const holders = new Map<string, Member>();
  for (const member of members) {
    const name = member.reason ? undefined : member.plugin?.name;
    if (!name) continue;
    const holder = holders.get(name) ?? member;
    holders.set(name, holder);
    const isSameFiles = holder !== member && holder.plugin?.root === member.plugin?.root;
    if (holder.source.path === member.source.path && !isSameFiles) continue;
    member.reason = `${holder.id} has the same name and comes from an earlier source`;
    diagnostics.push({ level: "warning", message: `${member.id} is off: ${member.reason}.` });
  }
}

function dropUnsatisfied(members: Member[]): void {
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    const on = members.filter(({ reason }) => !reason);
    const ids = new Set(on.flatMap(({ id, formerIds = [] }) => [id, ...formerIds]));
    const unregistered = new Set(on.filter(({ location }) => !location?.entry).map(({ id }) => splitId(id).name));
    const names = new Set(on.map(({ id }) => splitId(id).name));
    for (const member of on) {
      // A bare name means the dependent's own marketplace, where it has one.
      const isMet = (needed: string): boolean =>
        ids.has(needed) ||
        ids.has(`${needed}@${splitId(member.id).marketplace}`) ||
        (member.location?.entry ? unregistered : names).has(needed);
      const missing = member.plugin?.dependencies.find((needed) => !isMet(needed));
      if (!missing) continue;
      member.reason = `it depends on ${missing}, which is not enabled`;
      isSettled = false;
    }
  }
}

export function resolveMembers(found: Member[], isTrusted: boolean): { members: Member[]; diagnostics: Diagnostic[] } {
  const members = found.map((member) => ({ ...member, reason: ownReason(member, isTrusted) }));
  const diagnostics: Diagnostic[] = [];
  dropNamesakes(members, diagnostics);
  dropUnsatisfied(members);
  return { members, diagnostics };
}
