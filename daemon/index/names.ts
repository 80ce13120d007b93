// Gives every component its names, without taking one that is somebody else's. Never reads the disk.
import { digest } from "../../protocol/paths.ts";
import { type Agent, type Prompt, qualify, type Server } from "../components/model.ts";
import type { Config } from "../config/schema.ts";
import { splitId } from "../discovery/candidate.ts";
import { matchesWildcard } from "../permissions/wildcard.ts";
import type { ActivePlugin } from "./project.ts";
import type { ReservedNames } from "./reserved-names.ts";

export interface Named<Component> {
  owner: ActivePlugin;
  component: Component;
  /** `plugin:name`, as Claude Code has it. */
  qualified: string;
  /** The name under which the host or the catalogue lists it. */
  listed: string;
  /** Every name by which the model may call it. */
  forms: string[];
}

export interface NamedPrompt extends Named<Prompt> {
  /** Its slash commands. */
  commands: string[];
  /** The host has found this skill by itself. */
  isNative: boolean;
}

export interface Names {
  prompts: NamedPrompt[];
  agents: Named<Agent>[];
  servers: Named<Server>[];
  byCommand: Map<string, NamedPrompt>;
  promptsByForm: Map<string, NamedPrompt[]>;
  agentsByForm: Map<string, Named<Agent>[]>;
  reserved: ReservedNames;
}

/** Endless, and lazy because few names need more than its first rung. */
function* ladder({ id }: ActivePlugin, name: string): Generator<string, never> {
  yield name;
  const { name: plugin, marketplace } = splitId(id);
  yield `${plugin}-${name}`;
  const full = `${marketplace}-${plugin}-${name}`;
  yield full;
  const hashed = `${full}-${digest(`${id}:${name}`, 8)}`;
  yield hashed;
  for (let extra = 2; ; extra++) yield `${hashed}-${extra}`;
}

/** The names of one kind of component. */
class Namespace {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string>) {
    this.taken = new Set(reserved);
  }

  claim(name: string): boolean {
    return !this.taken.has(name) && Boolean(this.taken.add(name));
  }

  /** Takes the preferred name, or else the first free one of the ladder. */
  climb(owner: ActivePlugin, name: string, preferred?: string): string {
    const rungs = ladder(owner, name);
    let rung = preferred ?? rungs.next().value;
    while (!this.claim(rung)) rung = rungs.next().value;
    return rung;
  }
}

function indexByForm<Item extends Named<unknown>>(items: Item[]): Map<string, Item[]> {
  const byForm = new Map<string, Item[]>();
  for (const item of items) {
    for (const form of item.forms) if (!byForm.get(form)?.push(item)) byForm.set(form, [item]);
  }
  return byForm;
}

const unique = (names: string[]): string[] => [...new Set(names)];

type Unnamed<Component> = Pick<Named<Component>, "owner" | "component" | "qualified">;

function namePrompts(all: Unnamed<Prompt>[], style: Config["names"], reserved: ReservedNames): NamedPrompt[] {
  const commands = new Namespace(reserved.commands);
  const skills = new Namespace([...reserved.skills, ...reserved.nativeSkills.values()]);
  // Qualified names go first, so that no short or second name can take one.
  const ownsQualified = all.map(({ qualified }) => qualified.includes(":") && skills.claim(qualified));
  const claimed = all.map(({ owner, component, qualified }) => {
    const wantsIt = style !== "short" && component.isUserInvocable && owner.plugin.name !== "";
    return wantsIt && commands.claim(qualified) ? [qualified] : [];
  });
  return all.map((item, position) => {
    const { owner, component: prompt, qualified } = item;
    const short = prompt.alias ?? prompt.name;
    const aliased = qualify(owner.plugin, short);
    const slash = claimed[position] ?? [];
    if (slash.length > 0 && commands.claim(aliased)) slash.push(aliased);
    if (prompt.isUserInvocable && (style !== "qualified" || slash.length === 0))
      slash.push(commands.climb(owner, short));

    const native = reserved.nativeSkills.get(prompt.file);
    const wantsShort = prompt.isModelInvocable && (style === "short" || (style === "both" && prompt.kind === "skill"));
    const keepsQualified = ownsQualified[position] && (!wantsShort || short === qualified);
    const listed = native ?? (keepsQualified ? qualified : skills.climb(owner, short));
    const forms = unique([listed, qualified, aliased, short, prompt.name, ...slash]);
    return { owner, component: prompt, qualified, listed, forms, commands: slash, isNative: native !== undefined };
  });
}

function nameAgents(all: Unnamed<Agent>[], style: Config["names"], reserved: ReservedNames): Named<Agent>[] {
  // A user's entry under a qualified name overrides fields of ours, so it is no collision.
  const qualifiedNames = new Set(all.map(({ qualified }) => qualified).filter((name) => name.includes(":")));
  const agents = new Namespace([...reserved.agents].filter((name) => !qualifiedNames.has(name)));
  return all.map((item) => {
    const { owner, component: agent, qualified } = item;
    const isPreferred = style !== "short" || reserved.agents.has(qualified);
    const listed = agents.climb(owner, agent.name, isPreferred ? qualified : undefined);
    const [short = "", prefixed = ""] = ladder(owner, agent.name);
    const forms = unique([listed, qualified, short, prefixed, agent.name.replace(/^.*:/, "")]);
    return { owner, component: agent, qualified, listed, forms };
  });
}

export function allocateNames(active: ActivePlugin[], config: Config, reserved: ReservedNames): Names {
  function gather<Component extends { name: string }>(of: (owner: ActivePlugin) => Component[]): Unnamed<Component>[] {
    return active
      .flatMap((owner) =>
        of(owner).map((component) => ({ owner, component, qualified: qualify(owner.plugin, component.name) })),
      )
      .filter(({ qualified }) => !config.hidden.some((pattern) => matchesWildcard(pattern, qualified)));
  }
  const prompts = namePrompts(
    gather(({ plugin }) => plugin.prompts),
    config.names,
    reserved,
  );
  const agents = nameAgents(
    gather(({ plugin }) => plugin.agents),
    config.names,
    reserved,
  );
  const serverNames = new Namespace(reserved.servers);
  const servers = gather(({ plugin }) => plugin.servers).map((item) => {
    const listed = serverNames.climb(item.owner, item.qualified.replace(":", "-"), item.qualified);
    return { ...item, listed, forms: [listed] };
  });
  return {
    prompts,
    agents,
    servers,
    byCommand: new Map(prompts.flatMap((prompt) => prompt.commands.map((name) => [name, prompt] as const))),
    promptsByForm: indexByForm(prompts),
    agentsByForm: indexByForm(agents),
    reserved,
  };
}

/** Identifies a command or skill across reloads, for the session state that the shim keeps. */
export function promptKey({ owner, component }: Pick<Named<Prompt>, "owner" | "component">): string {
  return `${owner.id}/${component.name}`;
}

/**
 * The components that a name may mean: one, unless it is ambiguous. A listed name is exact. Otherwise the plugin
 * whose text the model is following knows best what it meant.
 */
export function lookUp<Item extends Named<unknown>>(
  byForm: Map<string, Item[]>,
  name: string,
  invoked: string[],
): Item[] {
  const matches = byForm.get(name) ?? [];
  const tests = [
    (item: Item): boolean => item.listed === name,
    ...invoked.toReversed().map(
      (key) =>
        (item: Item): boolean =>
          key.startsWith(`${item.owner.id}/`),
    ),
  ];
  return tests.map((test) => matches.filter(test)).find((found) => found.length === 1) ?? matches;
}
