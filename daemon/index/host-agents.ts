// Turns a plugin's agent into one that a host accepts.
import type { ClientContext } from "../../protocol/context.ts";
import { type HostAgent, hostAgent } from "../../protocol/host-index.ts";
import { digest } from "../../protocol/paths.ts";
import type { Diagnostic } from "../../protocol/status.ts";
import type { Agent } from "../components/model.ts";
import type { Config } from "../config/schema.ts";
import { withToolNote } from "../expansion/tool-note.ts";
import { ensureDataDirectory, substitute, textVariables } from "../expansion/variables.ts";
import { agentDenials } from "../permissions/agent-tools.ts";
import type { Named } from "./names.ts";
import { agentDescription, type View } from "./view.ts";
import { wireJson } from "./wire-json.ts";

const CLAUDE_COLORS = new Map(
  Object.entries({
    red: "#ef4444",
    orange: "#f97316",
    yellow: "#eab308",
    green: "#22c55e",
    cyan: "#06b6d4",
    blue: "#3b82f6",
    purple: "#a855f7",
    magenta: "#d946ef",
    pink: "#ec4899",
  }),
);

/** `provider/model`, or nothing to inherit the session's. `claude-sonnet-4-5` falls back to the mapping of `sonnet`. */
export function resolveModel(model: string | undefined, { models }: Pick<Config, "models">): string | undefined {
  if (!model || model === "inherit") return undefined;
  const mapped = (name: string): string | undefined => (Object.hasOwn(models, name) ? models[name] : undefined);
  if (/^[^/]+\/./.test(model)) return mapped(model) ?? model;
  return [model, ...model.toLowerCase().split(/[^a-z]+/)].map(mapped).find(Boolean);
}

/** The optional fields that a host would accept, and a warning for each of the others. */
export function checkHostFields({ hostFields, file }: Agent): {
  fields: Partial<HostAgent>;
  diagnostics: Diagnostic[];
} {
  const color = CLAUDE_COLORS.get(String(hostFields.color).toLowerCase()) ?? hostFields.color;
  const given = Object.entries({ ...hostFields, color }).filter(([, value]) => value !== undefined && value !== null);
  const isValid = ([key, value]: [string, unknown]): boolean =>
    hostAgent.shape[key as keyof HostAgent].safeParse(value).success;
  const valid = given.filter(isValid);
  const diagnostics = given
    .filter((field) => !valid.includes(field))
    .map(
      ([key]): Diagnostic => ({
        level: "warning",
        file,
        message: `Its ${key} is ignored: OpenCode would refuse the value.`,
      }),
    );
  return { fields: Object.fromEntries(valid), diagnostics };
}

export function isMainAgent({ owner, component, qualified }: Named<Agent>): boolean {
  return owner.plugin.mainAgent === component.name || owner.plugin.mainAgent === qualified;
}

/** A prompt as it goes over the wire. */
export interface EncodedPrompt {
  json: Buffer;
  hash: string;
}

/** Prompts are most of the index, and most hold no variable, so what is made of one is kept with its agent. */
const encoded = new WeakMap<Agent, Partial<Record<string, EncodedPrompt>>>();

export function encodePrompt(
  { owner, component: agent }: Named<Agent>,
  { project }: View,
  { host, env }: ClientContext,
): EncodedPrompt {
  const byHost = encoded.get(agent) ?? {};
  const known = byHost[String(host)];
  if (known) return known;
  const hasVariables = /\$\{(CLAUDE_|PLUGIN_|user_config)/.test(agent.prompt);
  if (hasVariables && agent.prompt.includes("PLUGIN_DATA}")) ensureDataDirectory(owner);
  const filled = hasVariables ? substitute(agent.prompt, textVariables(owner, project, env)) : agent.prompt;
  const json = Buffer.from(wireJson(withToolNote(filled, host)));
  const prompt = { json, hash: digest(json) };
  if (!hasVariables) encoded.set(agent, { ...byHost, [String(host)]: prompt });
  return prompt;
}

export function toHostAgent(named: Named<Agent>, view: View, context: ClientContext): Omit<HostAgent, "prompt"> {
  const { owner, component: agent } = named;
  const offer = view.offers.get(named);
  const listedAs = offer && view.listing.inHost.get(offer);
  return {
    mode: isMainAgent(named) ? "all" : "subagent",
    ...checkHostFields(agent).fields,
    name: named.listed,
    description: listedAs ?? `${agentDescription(named)} [${owner.id}]`,
    isListed: !offer || listedAs !== undefined,
    model: resolveModel(agent.model, view.project.config),
    ...agentDenials(agent, view, context.host),
  };
}
