// Decides how much of each skill, command and agent the model is told about. Never reads the disk.
// The result depends on the components alone, so it is the same from turn to turn.
import type { Host } from "../../protocol/context.ts";
import type { Config } from "../config/schema.ts";
import { matchesWildcard } from "../permissions/wildcard.ts";

/** Something that the model can be offered. */
export interface Offer {
  kind: "agent" | "skill" | "command";
  pluginId: string;
  qualified: string;
  listed: string;
  description: string;
  /** The length of the path that 1.x lists beside a skill. Worked out for the few that fit. */
  locationLength(): number;
}

export interface Listing {
  /** What goes into the host's own lists, with the description that it gets there. */
  inHost: Map<Offer, string>;
  /** ocb's own list, for the system prompt. */
  catalogue: string;
  /** Something is shown in less than full, so the search tool is offered. */
  isCompact: boolean;
  bytes: number;
  bytesByPlugin: Map<string, number>;
}

/** What a host writes around each skill, as JSON-encoded bytes. */
const SKILL_MARKUP_BYTES = 104;
const DESCRIPTION_LENGTHS = [240, 160, 120, 90, 70, 50, 35];
/** Pinned components may fill this share, so that the rest can still be found. */
const PINNED_SHARE = 0.8;

const FULL_HEADING = "These load through the skill tool too, by name:";
const SEARCH_HINT = "plugin-search finds them by what they do, with full descriptions.";

const bytesOf = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;

function cut(text: string, length: number): string {
  const line = text.slice(0, 2 * length).replace(/\s+/g, " ");
  return line.length <= length ? line : `${line.slice(0, length).replace(/\s\S*$|[\uD800-\uDBFF]$/, "")}…`;
}

class Draft {
  readonly inHost = new Map<Offer, string>();
  readonly bytesByPlugin = new Map<string, number>();
  readonly lines: string[] = [];

  constructor(
    private readonly host: Host | undefined,
    public bytes: number,
    private readonly budget: number,
  ) {}

  /** Stops at the budget, since a draft that is over it is thrown away. */
  addEach(offers: Offer[], add: (offer: Offer) => void): void {
    for (const offer of offers) if (this.bytes <= this.budget) add(offer);
  }

  private charge(pluginId: string | undefined, bytes: number): void {
    this.bytes += bytes;
    if (pluginId) this.bytesByPlugin.set(pluginId, (this.bytesByPlugin.get(pluginId) ?? 0) + bytes);
  }

  addLine(text: string, pluginId?: string): void {
    this.lines.push(text);
    this.charge(pluginId, bytesOf(`${text}\n`));
  }

  addToHost(offer: Offer, description: string): void {
    this.inHost.set(offer, description);
    const beside = (): number => (this.host === "v2" ? bytesOf(offer.listed) : offer.locationLength());
    const markup = offer.kind === "skill" ? SKILL_MARKUP_BYTES + beside() : 0;
    this.charge(offer.pluginId, bytesOf(`- ${offer.listed}: ${description}\n`) + markup);
  }

  /** Hosts have a list of agents and one of skills, but none of commands. */
  addInFull(offer: Offer): void {
    const description = `${offer.description} [${offer.pluginId}]`;
    if (offer.kind === "command") this.addLine(`- ${offer.listed}: ${description}`, offer.pluginId);
    else this.addToHost(offer, description);
  }

  addGroups(offers: Offer[]): void {
    const groups = new Map<string, Offer[]>();
    for (const offer of offers) {
      const prefix = offer.qualified.slice(0, offer.qualified.indexOf(":") + 1);
      groups.set(prefix, groups.get(prefix) ?? []);
      groups.get(prefix)?.push(offer);
    }
    for (const [prefix, group] of groups) {
      this.addLine(
        `${prefix} ${group.map(({ qualified }) => qualified.slice(prefix.length)).join(", ")}`,
        group[0]?.pluginId,
      );
    }
  }

  finish(isCompact: boolean): Listing {
    const { inHost, bytes, bytesByPlugin } = this;
    return { inHost, catalogue: this.lines.join("\n"), isCompact, bytes, bytesByPlugin };
  }
}

/** Ever shorter ways to list the same offers. */
function compactForms(offers: Offer[], budget: number): ((draft: Draft) => void)[] {
  const agents = offers.filter(({ kind }) => kind === "agent");
  const prompts = offers.filter(({ kind }) => kind !== "agent");
  const groupHeading = `Plugins' skills, by plugin. Load one with the skill tool as plugin:name. ${SEARCH_HINT}`;
  const withDescriptionsOf = (length: number) => (draft: Draft) => {
    draft.addEach(agents, (agent) => draft.addToHost(agent, `${cut(agent.description, length)} [${agent.pluginId}]`));
    draft.addLine(`More skills, in brief. Load one with the skill tool, by name. ${SEARCH_HINT}`);
    draft.addEach(prompts, ({ listed, description, pluginId }) =>
      draft.addLine(`- ${listed}: ${cut(description, length)}`, pluginId),
    );
  };
  const namesInHost = (draft: Draft): void => {
    draft.addEach(agents, (agent) => draft.addToHost(agent, ""));
    draft.addLine(groupHeading);
    draft.addGroups(prompts);
  };
  const namesByPlugin = (draft: Draft): void => {
    draft.addLine(groupHeading);
    draft.addGroups(prompts);
    draft.addLine("Plugins' subagents, by plugin. Start one as plugin:name.");
    draft.addGroups(agents);
  };
  const pluginsAlone = (draft: Draft): void => {
    draft.addLine(
      `Plugins offer ${prompts.length} more skills and ${agents.length} more subagents. ${SEARCH_HINT} Among the plugins:`,
    );
    for (const id of new Set(offers.map(({ pluginId }) => pluginId))) {
      const name = id.replace(/@[^@]*$/, "");
      if (draft.bytes + bytesOf(`${name}\n`) <= budget) draft.addLine(name, id);
    }
  };
  // A length at which the descriptions alone would not fit is not worth a draft.
  const mayFit = (length: number): boolean =>
    offers.reduce(
      (sum, { listed, description }) => sum + listed.length + Math.min(description.length, length) / 2,
      0,
    ) <= budget;
  return [...DESCRIPTION_LENGTHS.filter(mayFit).map(withDescriptionsOf), namesInHost, namesByPlugin, pluginsAlone];
}

/** `toolBytes`: what ocb's own tools cost, without and with the search tool. */
export function planListing(
  offers: Offer[],
  { promptBudget, pinned }: Pick<Config, "promptBudget" | "pinned">,
  host: Host | undefined,
  toolBytes: { full: number; compact: number },
): Listing {
  const draftInFull = (chosen: Offer[], base: number): Draft => {
    const draft = new Draft(host, base, promptBudget);
    if (chosen.some(({ kind }) => kind === "command")) draft.addLine(FULL_HEADING);
    draft.addEach(chosen, (offer) => draft.addInFull(offer));
    return draft;
  };
  let draft = draftInFull(offers, toolBytes.full);
  if (draft.bytes <= promptBudget) return draft.finish(false);

  const tally = new Draft(host, toolBytes.compact, promptBudget);
  const kept = new Set<Offer>();
  for (const offer of offers.filter(({ qualified }) => pinned.some((pattern) => matchesWildcard(pattern, qualified)))) {
    tally.addInFull(offer);
    if (tally.bytes <= promptBudget * PINNED_SHARE) kept.add(offer);
  }
  const rest = offers.filter((offer) => !kept.has(offer));
  for (const addRest of compactForms(rest, promptBudget)) {
    draft = draftInFull([...kept], toolBytes.compact);
    addRest(draft);
    if (draft.bytes <= promptBudget) break;
  }
  return draft.finish(true);
}
