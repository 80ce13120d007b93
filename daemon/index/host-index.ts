// Builds what a host is handed, and keeps it for as long as nothing that it was made from changes.

import { dirname } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import type { HostIndex, HostSkill } from "../../protocol/host-index.ts";
import { digest, type Environment } from "../../protocol/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import { Inputs } from "../files/inputs.ts";
import { guardsOf } from "../hooks/guards.ts";
import { log } from "../log.ts";
import { readableRoots } from "../permissions/plugin-files.ts";
import { encodePrompt, isMainAgent, toHostAgent } from "./host-agents.ts";
import { prepareServer, resolveLanguageServers, resolveServers } from "./host-servers.ts";
import type { NamedPrompt } from "./names.ts";
import { noticesOf } from "./notices.ts";
import { lastProject, openProjects } from "./open-projects.ts";
import { injected } from "./project.ts";
import { pruneSkillCache, skillDirectoryFor1x } from "./skill-cache.ts";
import { activeOutputStyle, instructionsOf } from "./system-text.ts";
import { lastView, type View } from "./view.ts";
import { membersOf } from "./wire-json.ts";

export interface EncodedIndex extends Pick<HostIndex, "revision"> {
  /** A `HostIndex` as JSON, in pieces, since the agents' prompts outlive it. */
  json: Buffer[];
}

interface Built {
  index: EncodedIndex;
  inputs: Inputs;
  /** The client's variables that went into it. */
  variables: Map<string, string | undefined>;
}

/** What a host holds in its lists, besides the agents. */
type ListKey = "commands" | "skills" | "servers" | "languageServers" | "tools" | "defaultAgent" | "hasUnlistedPrompts";

const built = new WeakMap<View, Built>();

/** Files on disk are a convenience here: without them a host loses one part, never the whole index. */
function attempt<Value>(what: string, action: () => Value): Value | undefined {
  try {
    return action();
  } catch (error) {
    log.warn({ cause: messageOf(error) }, `Could not ${what}.`);
    return undefined;
  }
}

export function commandDescription({ component, owner }: NamedPrompt): string {
  const { description, firstLine, argumentHint } = component;
  return [description ?? firstLine, argumentHint && `(${argumentHint})`, `[${owner.id}]`].filter(Boolean).join(" ");
}

/** Also returns catalogue lines for skills whose copy could not be written. */
function hostSkills(view: View, context: ClientContext, inputs: Inputs): { skills: HostSkill[]; lines: string[] } {
  const skills: HostSkill[] = [];
  const lines: string[] = [];
  for (const named of view.names.prompts) {
    const { component, listed: name } = named;
    if (component.kind !== "skill" || !component.isModelInvocable || named.isNative) continue;
    const offer = view.offers.get(named);
    const listedAs = offer && view.listing.inHost.get(offer);
    const skill = { name, description: listedAs ?? commandDescription(named), isListed: listedAs !== undefined };
    // 2.x holds skills in memory at no cost. 1.x scans each one, so it gets only those that it lists.
    if (context.host !== "v1") skills.push({ ...skill, directory: dirname(component.file) });
    else if (listedAs !== undefined) {
      const directory = attempt("copy a skill", () => skillDirectoryFor1x(inputs, named, listedAs, context.env));
      if (directory) skills.push({ ...skill, directory });
      else lines.push(`The skill tool also loads ${name}: ${listedAs}`);
    }
  }
  return { skills, lines };
}

function buildIndex(view: View, context: ClientContext, inputs: Inputs): EncodedIndex {
  const { project, names } = view;
  const plugins = injected(project);
  const { skills, lines } = hostSkills(view, context, inputs);
  const held = new Set(skills.map(({ name }) => name));
  const servers = resolveServers(view, context);
  for (const server of servers) attempt("create a data directory", () => prepareServer(server));
  const style = activeOutputStyle(project);

  const lists: Pick<HostIndex, ListKey> = {
    commands: names.prompts.flatMap((named) =>
      named.commands.map((name) => ({ name, description: commandDescription(named) })),
    ),
    skills,
    servers: servers.flatMap(({ server }) => (typeof server === "string" ? [] : server)),
    languageServers: context.host === "v1" ? resolveLanguageServers(project, context) : [],
    tools: view.tools,
    defaultAgent: names.agents.find(isMainAgent)?.listed,
    hasUnlistedPrompts: names.prompts.some(({ component, listed }) => component.isModelInvocable && !held.has(listed)),
  };
  const rest: Omit<HostIndex, ListKey | "agents" | "revision" | "listsRevision"> = {
    readableRoots: context.host === "v1" ? readableRoots(project) : [],
    instructions: plugins
      .map((owner) => instructionsOf(owner, project))
      .filter(Boolean)
      .join("\n\n"),
    outputStyle: style ? `# Output style: ${style.name}\n${style.text}` : "",
    catalogue: [view.listing.catalogue, ...lines].filter(Boolean).join("\n"),
    binDirectories: plugins.flatMap(({ plugin }) => plugin.binDirectory ?? []),
    guards: guardsOf(project),
    notices: noticesOf(project),
  };
  const agents = names.agents.map((named) => ({
    fields: membersOf(toHostAgent(named, view, context)),
    prompt: encodePrompt(named, view, context),
  }));
  const [listed, others] = [membersOf(lists), membersOf(rest)];
  const listsRevision = digest(listed + agents.map(({ fields, prompt }) => fields + prompt.hash).join());
  const revision = digest(listsRevision + others);
  const pieces = [
    `{${membersOf({ revision, listsRevision })},${listed},${others},"agents":[`,
    ...agents.flatMap(({ fields, prompt }, at) => [`${at > 0 ? "}," : ""}{${fields},"prompt":`, prompt.json]),
    agents.length > 0 ? "}]}" : "]}",
  ];
  return { revision, json: pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)) };
}

function pruneCopies(env: Environment): void {
  const inUse = openProjects().flatMap(({ project }) => project.active);
  attempt("prune the skill cache", () => pruneSkillCache(env, inUse));
}

function builtFor(view: View, { env }: ClientContext): Built | undefined {
  const known = built.get(view);
  return known && [...known.variables].every(([name, value]) => env[name] === value) ? known : undefined;
}

/** What this client would have been handed before, with no look at the disk. */
export function lastIndex(context: ClientContext): EncodedIndex | undefined {
  const project = lastProject(context);
  return project && builtFor(lastView(project, context), context)?.index;
}

export function hostIndexOf(view: View, context: ClientContext): EncodedIndex {
  const known = builtFor(view, context);
  if (known?.inputs.isFresh()) return known.index;

  const variables: Built["variables"] = new Map();
  const env = new Proxy(context.env, { get: (all, name: string) => variables.set(name, all[name]).get(name) });
  const inputs = new Inputs();
  const index = buildIndex(view, { ...context, env }, inputs);
  if (context.host === "v1") pruneCopies(context.env);
  built.set(view, { index, inputs, variables });
  return index;
}
