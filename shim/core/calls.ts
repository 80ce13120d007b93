// A tool call, from the model's request to its result.

import { readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { HIDDEN_SESSION_PREFIX } from "../../protocol/hidden-session.ts";
import type { Guards } from "../../protocol/host-index.ts";
import { guardsPath } from "../../protocol/paths.ts";
import type { Expansion, ToolCall, ToolResult } from "../../protocol/session.ts";
import { messageOf } from "../../protocol/text.ts";
import type { Bridge } from "./bridge.ts";
import { type OpenCall, type Session, takePending } from "./session.ts";

const HIDDEN_SESSION_TOOLS = ["read", "glob", "grep", "StructuredOutput"];

/** The saved list may be newer than the index, and exists even when this process never reached a daemon. */
function knownGuards({ context, index }: Bridge): Guards[] {
  const fromIndex = index ? [index.guards] : [];
  try {
    return [JSON.parse(readFileSync(guardsPath(context.env, context.directory), "utf8")), ...fromIndex];
  } catch {
    return fromIndex;
  }
}

function guardOf(bridge: Bridge, { family }: Session, tool: string): string | undefined {
  for (const { plugins, builtInTools } of knownGuards(bridge)) {
    const active = plugins.filter(({ prompt }) => !prompt || family.invoked.includes(prompt));
    const found = active.find(({ tools, others }) => tools.includes(tool) || (others && !builtInTools.includes(tool)));
    if (found) return found.plugin;
  }
  return family.disallowedTools.length > 0 ? "a command's disallowed-tools" : undefined;
}

/** Throws, with text for the model, when the call must not run. */
export async function openCall(
  bridge: Bridge,
  session: Session,
  call: ToolCall,
  isUnattended = false,
): Promise<OpenCall> {
  if (session.isHidden && !HIDDEN_SESSION_TOOLS.includes(call.tool)) throw new Error("This session may only read.");
  session.continuations = 0;
  const { description } = call.input;
  // A subagent's description becomes its title, and must not make it pass for one of ocb's own sessions.
  if (typeof description === "string" && description.includes(HIDDEN_SESSION_PREFIX.trim())) {
    call.input.description = description.replaceAll(HIDDEN_SESSION_PREFIX.trim(), "(ocb)");
  }
  const asked = session.isHidden
    ? Promise.resolve({})
    : bridge.sendCall(session, { type: "beforeTool", call, isUnattended });
  const outcome: OpenCall["outcome"] = await asked.catch((error) => {
    const plugin = guardOf(bridge, session, call.tool);
    bridge.reportOutage(error);
    if (!plugin) return {};
    const fix = "Run `ocb-daemon start` in a terminal, then retry.";
    return {
      block: `Blocked ${call.tool}: ${plugin} guards this call, and its hooks could not be run. ${messageOf(error)}\n${fix}`,
    };
  });
  if (outcome.block) throw new Error([outcome.block, ...(outcome.context ?? [])].join("\n"));
  const open = { call: { ...call, input: { ...(outcome.input ?? call.input) } }, outcome, startedAt: Date.now() };
  session.calls.push(open);
  return open;
}

export function dropCall(session: Session, open: OpenCall): void {
  session.calls = session.calls.filter((other) => other !== open);
}

/** Asks through ocb's TUI, for a call that must not run unasked. Throws unless the user agrees. */
export async function confirmCall(bridge: Bridge, session: Session, open: OpenCall): Promise<void> {
  const reason = open.outcome.ask ?? "";
  const outcome = await bridge.trySend(session, { type: "confirm", call: open.call, reason });
  open.isAsked = outcome !== undefined && !outcome.block;
  if (open.isAsked) return;
  dropCall(session, open);
  throw new Error(outcome?.block ?? `This call needs the user's approval. ${reason}`);
}

/** What to do with the host's own request about a call. */
export async function answerRequest(
  bridge: Bridge,
  session: Session,
  open: OpenCall,
  permission: string,
  isHookAsk: boolean,
): Promise<"allow" | "ask" | { denial: string }> {
  if (!isHookAsk && open.outcome.approve?.includes(permission)) return "allow";
  const isSettled = open.outcome.isSettled ?? false;
  const outcome = await bridge.trySend(session, {
    type: "permission",
    call: open.call,
    permission,
    isSettled,
    isHookAsk,
  });
  if (outcome?.block) return { denial: outcome.block };
  return outcome?.approve?.includes(permission) ? "allow" : "ask";
}

export async function runFork(
  bridge: Bridge,
  parent: Session,
  { name, text, fork, model }: Expansion,
): Promise<string> {
  const usable = await bridge.usableModel(model);
  const hasOwnModel = bridge.index?.agents.some((agent) => agent.name === fork && agent.model);
  const request = { parent, title: name, prompt: text, agent: fork, signal: parent.turn.signal };
  const answer = await bridge.port.runChild({ ...request, model: usable ?? (hasOwnModel ? undefined : parent.model) });
  return `${name} ran in a subagent, which answered:\n\n${answer}`;
}

/** `output` replaces the result's text, and `context` follows it. */
export async function closeCall(
  bridge: Bridge,
  session: Session,
  open: OpenCall,
  result: ToolResult,
): Promise<{ output?: string; context: string[] }> {
  dropCall(session, open);
  const event = {
    type: "afterTool",
    call: open.call,
    result: { ...result, durationMs: Date.now() - open.startedAt },
  } as const;
  const outcome = open.outcome.isFinal ? undefined : await bridge.trySend(session, event);
  let output = outcome?.expansion?.fork ? await runFork(bridge, session, outcome.expansion) : outcome?.output;
  if (open.outcome.skill && !result.isError)
    output ??= `${open.outcome.skill} did not load: the ocb daemon is not answering.`;
  return { output, context: [...(open.outcome.context ?? []), ...(outcome?.context ?? []), ...takePending(session)] };
}

/** What a shell call gains. Plugins' `bin` folders come last, so they never hide the user's own programs. */
export function shellEnvironment(
  { index }: Bridge,
  session: Session | undefined,
  path: string | undefined,
): Record<string, string> {
  const env: Record<string, string> = session
    ? { ...session.family.shellEnv, CLAUDE_CODE_SESSION_ID: session.rootId }
    : {};
  if (index?.binDirectories.length) env.PATH = [env.PATH ?? path ?? [], index.binDirectories].flat().join(delimiter);
  return env;
}

/** The skill tool's parameters, with the `args` that Claude's has. */
export function skillToolSchema(nameField: string): Record<string, unknown> {
  const properties = {
    [nameField]: { type: "string", description: "The skill to load." },
    args: { type: "string", description: "Arguments for the skill, if any." },
  };
  return { type: "object", properties, required: [nameField] };
}
