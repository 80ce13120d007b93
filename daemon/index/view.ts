// A project as one client sees it: names depend on the host and on what the user has named already.
import type { ClientContext } from "../../protocol/context.ts";
import type { HostTool } from "../../protocol/host-index.ts";
import type { Agent } from "../components/model.ts";
import { Inputs } from "../files/inputs.ts";
import { ownToolsOf } from "../tools/describe.ts";
import { type Listing, type Offer, planListing } from "./budget.ts";
import { allocateNames, type Named, type NamedPrompt, type Names } from "./names.ts";
import { injected, type Project } from "./project.ts";
import { readReservedNames } from "./reserved-names.ts";
import { skillCopyDirectory } from "./skill-cache.ts";

export interface View {
  project: Project;
  names: Names;
  offers: Map<NamedPrompt | Named<Agent>, Offer>;
  listing: Listing;
  tools: HostTool[];
  /** The user's own skills, commands and agents. */
  inputs: Inputs;
}

/** Claude Code's own cut. */
const MAX_DESCRIPTION_LENGTH = 1536;
/** The `args` parameter that the skill tool gains, and the hosts' headings above their lists. */
const FIXED_BYTES = 700;
const MAX_VIEWS_PER_PROJECT = 4;

const views = new WeakMap<Project, Map<string, View>>();

export function agentDescription({ component, owner }: Named<Agent>): string {
  return component.description ?? `Agent from the ${owner.plugin.name || "Claude Code"} plugin`;
}

function gatherOffers(names: Names, { host, env }: ClientContext): View["offers"] {
  const offers: View["offers"] = new Map();
  function add(named: NamedPrompt | Named<Agent>, kind: Offer["kind"], description: string): void {
    const locationLength = (): number =>
      "commands" in named
        ? Math.max(
            ...[named.component.file, `${skillCopyDirectory(named, env)}/SKILL.md`].map((path) =>
              Buffer.byteLength(path),
            ),
          )
        : 0;
    const { owner, qualified, listed } = named;
    offers.set(named, { kind, pluginId: owner.id, qualified, listed, description, locationLength });
  }
  for (const agent of names.agents) {
    const { mode, hidden } = agent.component.hostFields;
    if (mode !== "primary" && !(hidden === true && host === "v2")) add(agent, "agent", agentDescription(agent));
  }
  for (const prompt of names.prompts) {
    const { kind, description, whenToUse, isModelInvocable } = prompt.component;
    // As in Claude Code, one that describes itself nowhere is not listed and stays callable.
    if (!isModelInvocable || prompt.isNative || !(description || whenToUse)) continue;
    add(prompt, kind, [description, whenToUse].filter(Boolean).join(" - ").slice(0, MAX_DESCRIPTION_LENGTH));
  }
  return offers;
}

function buildView(project: Project, context: ClientContext): View {
  const inputs = new Inputs();
  const names = allocateNames(injected(project), project.config, readReservedNames(inputs, project, context));
  const offers = gatherOffers(names, context);
  const { full, compact } = ownToolsOf(project.config);
  const cost = (tools: HostTool[]): number =>
    tools.reduce((bytes, tool) => bytes + Buffer.byteLength(JSON.stringify(tool)) + 64, FIXED_BYTES);
  const listing = planListing([...offers.values()], project.config, context.host, {
    full: cost(full),
    compact: cost(compact),
  });
  return { project, names, offers, listing, tools: listing.isCompact ? compact : full, inputs };
}

function viewIf(project: Project, context: ClientContext, isFresh: (view: View) => boolean): View {
  const known = views.get(project) ?? new Map<string, View>();
  views.set(project, known);
  const { host, taken, env } = context;
  const key = JSON.stringify([
    host,
    taken,
    env.OPENCODE_CONFIG_DIR,
    env.OPENCODE_CLAUDE_BRIDGE_CACHE_ROOT,
    env.XDG_CACHE_HOME,
  ]);
  const view = known.get(key);
  if (view && isFresh(view)) return view;
  const built = buildView(project, context);
  known.set(key, built);
  for (const oldest of [...known.keys()].slice(0, -MAX_VIEWS_PER_PROJECT)) known.delete(oldest);
  return built;
}

export function currentView(project: Project, context: ClientContext): View {
  return viewIf(project, context, ({ inputs }) => inputs.isFresh());
}

/** For tool calls, which should meet the names that the model was given. */
export function lastView(project: Project, context: ClientContext): View {
  return viewIf(project, context, () => true);
}
