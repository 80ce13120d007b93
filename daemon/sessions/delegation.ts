// Calls of the skill and subagent tools, whose names the model may give in any of Claude's forms.
import type { ToolCall } from "../../protocol/session.ts";
import { UserError } from "../errors.ts";
import { builtInTool } from "../hooks/tool-names.ts";
import { lookUp, type Named, type NamedPrompt, type Names } from "../index/names.ts";
import type { Occasion } from "./occasion.ts";

type Callee = Pick<Named<unknown>, "listed" | "qualified" | "forms">;

export interface Delegation {
  /** With the name that the host knows. */
  call: ToolCall;
  callee?: Callee;
  prompt?: NamedPrompt;
}

/** OpenCode's own `plan` cannot be a subagent, so its read-only one plans. */
const BUILT_IN_AGENTS = new Map([
  ["general-purpose", "general"],
  ["Explore", "explore"],
  ["Plan", "explore"],
]);

export function claudeAgentName(name: string): string {
  return [...BUILT_IN_AGENTS].find(([, own]) => own === name)?.[0] ?? name;
}

/** The agents that a name may mean. The user's own always wins. */
export function resolveAgent(name: string, names: Names, invoked: string[]): Callee[] {
  const found = lookUp(names.agentsByForm, name, invoked);
  if (found[0]?.listed === name) return found;
  const own = names.reserved.agents.has(name) ? name : BUILT_IN_AGENTS.get(name);
  if (!own) return found;
  const qualified = own === name ? claudeAgentName(name) : name;
  return [{ listed: own, qualified, forms: [own, qualified] }];
}

function theOnly<Item extends Callee>(found: Item[], name: string): Item | undefined {
  if (found.length < 2) return found[0];
  throw new UserError(`"${name}" is ambiguous. Use one of: ${found.map(({ qualified }) => qualified).join(", ")}.`);
}

export function resolvePrompt(name: string, names: Names, invoked: string[]): NamedPrompt | undefined {
  if (names.reserved.skills.has(name)) return undefined;
  return theOnly(lookUp(names.promptsByForm, name, invoked), name);
}

/** Any other call passes through. Throws when the model must be told no. */
export function resolveDelegation(call: ToolCall, occasion: Occasion): Delegation {
  const { skill: skillField, subagent_type: agentField } = builtInTool(call.tool, occasion.context.host)?.fields ?? {};
  const { invoked } = occasion.session;
  if (agentField) {
    const name = String(call.input[agentField] ?? call.input.subagent_type ?? "general-purpose");
    const callee = theOnly(resolveAgent(name, occasion.view().names, invoked), name);
    return callee ? { call: { ...call, input: { ...call.input, [agentField]: callee.listed } }, callee } : { call };
  }
  if (!skillField) return { call };
  const name = String(call.input[skillField] ?? call.input.skill)
    .trim()
    .replace(/^\//, "");
  const prompt = resolvePrompt(name, occasion.view().names, invoked);
  if (!prompt) return { call };
  if (!prompt.component.isModelInvocable) {
    throw new UserError(
      `${prompt.qualified} sets disable-model-invocation: only the user can run it, as a slash command.`,
    );
  }
  return { call: { ...call, input: { ...call.input, [skillField]: prompt.listed } }, callee: prompt, prompt };
}
