// 1.x's hooks around a tool call.
import type { Hooks, ToolDefinition } from "@opencode-ai/plugin";
import type { HostTool } from "../../protocol/host-index.ts";
import { CARRIER_SKILL } from "../../protocol/host-names.ts";
import type { ToolInput } from "../../protocol/session.ts";
import { shellWord } from "../../protocol/shell-word.ts";
import type { Bridge } from "../core/bridge.ts";
import { closeCall, confirmCall, dropCall, openCall, shellEnvironment, skillToolSchema } from "../core/calls.ts";
import type { OpenCall, Session } from "../core/session.ts";
import type { Message } from "./api.ts";
import { ASK_COMMAND } from "./config.ts";
import type { Port } from "./port.ts";
import { isRun, runApprovesAll } from "./run-mode.ts";
import { trackOf } from "./track.ts";

/** A built-in tool gives `output`, and an MCP tool `content`. */
interface Result {
  title?: string;
  output?: string;
  metadata?: Record<string, unknown>;
  content?: { type: string; text?: string }[];
}

const REFUSAL = /^The user (rejected permission|has specified a rule)/;

export function findCall(session: Session, callId: string | undefined): OpenCall | undefined {
  return session.calls.find(({ call }) => call.id === callId);
}

/** 1.x ignores a new object. */
function replaceArguments(args: ToolInput, input: ToolInput): void {
  for (const key of Object.keys(args)) delete args[key];
  Object.assign(args, input);
}

/** The history keeps what ocb put into a call for the host's sake. The model would start to imitate it. */
export function restoreInputs(messages: Message[]): void {
  for (const { tool, state } of messages.flatMap(({ parts }) => parts)) {
    if (!state?.input) continue;
    const { skill, ...input } = state.input;
    if (tool === "skill" && input.name === CARRIER_SKILL && skill) state.input = { ...input, name: skill };
    const command = tool === "bash" ? String(input.command) : "";
    if (command.startsWith(ASK_COMMAND)) state.input = { ...input, command: command.slice(command.indexOf("\n") + 1) };
  }
}

/** No hook follows a call that fails, so those are found among the messages of the next request. */
export async function reportFailedCalls(bridge: Bridge, session: Session, messages: Message[]): Promise<void> {
  const { additions } = trackOf(session);
  if (session.calls.length + additions.size === 0) return;
  for (const part of messages.flatMap(({ parts }) => parts)) {
    const { state, callID = "" } = part;
    if (state?.status !== "error") continue;
    const open = findCall(session, callID);
    if (open && REFUSAL.test(state.error ?? "")) dropCall(session, open);
    else if (open) {
      const { context } = await closeCall(bridge, session, open, { text: state.error ?? "", isError: true });
      if (context.length > 0) additions.set(callID, context.join("\n"));
    }
    if (additions.has(callID)) part.state = { ...state, error: `${state.error}\n${additions.get(callID)}` };
  }
}

async function before(bridge: Bridge, port: Port, session: Session, call: OpenCall["call"]): Promise<void> {
  const open = await openCall(bridge, session, call, isRun && !runApprovesAll);
  const { ask, skill } = open.outcome;
  const input = { ...open.call.input };
  if (skill && !port.injected?.skills.some(({ name }) => name === skill) && port.injected?.hasUnlistedPrompts)
    Object.assign(input, { name: CARRIER_SKILL, skill });
  // `shell.env` checks that this did raise a request.
  // Under `run` nobody would see it, and --auto would approve it.
  if (ask && call.tool === "bash" && !isRun)
    input.command = `${ASK_COMMAND} ${shellWord(ask.replace(/\s+/g, " "))}\n${input.command}`;
  else if (ask) await confirmCall(bridge, session, open);
  replaceArguments(call.input, input);
}

async function after(bridge: Bridge, port: Port, session: Session, open: OpenCall, result: Result): Promise<void> {
  const childId = open.call.tool === "task" && !result.metadata?.background ? result.metadata?.sessionId : undefined;
  if (typeof childId === "string") {
    const [, head, text = "", tail] =
      /^(.*?<task_result>\n)(.*)(\n<\/task_result>.*)$/s.exec(result.output ?? "") ?? [];
    const finalText = await port.finishChild(childId, text);
    if (head) result.output = head + finalText + tail;
  }
  const { content, metadata } = result;
  const text = content?.map((block) => block.text ?? "").join("\n") ?? result.output ?? "";
  const { output, context } = await closeCall(bridge, session, open, {
    text,
    isError: false,
    metadata: { ...metadata, output: undefined },
    content,
  });
  if (open.outcome.skill) result.title = `Loaded skill: ${open.outcome.skill}`;
  if (content) {
    const added = context.map((addition) => ({ type: "text", text: addition }));
    result.content = [...(output === undefined ? content : [{ type: "text", text: output }]), ...added];
  } else result.output = [output ?? text, ...context].join("\n\n");
}

export function ownTool(bridge: Bridge, { name, description }: HostTool): ToolDefinition {
  return {
    description,
    // Any that is named here becomes required. `tool.definition` gives the real schema.
    args: {},
    execute: (input, { sessionID, messageID, abort, ask }) =>
      bridge.callTool({ session: sessionID, message: messageID, name, input }, abort, (permission, pattern) =>
        ask({ permission, patterns: [pattern], always: [pattern], metadata: {} }),
      ),
  };
}

export function toolHooks(bridge: Bridge, port: Port): Hooks {
  return {
    "tool.definition": async ({ toolID }, output) => {
      const { tools = [], commands = [], skills = [] } = port.injected ?? {};
      const takesArguments = toolID === "skill" && commands.length + skills.length > 0;
      const jsonSchema = takesArguments ? skillToolSchema("name") : tools.find(({ name }) => name === toolID)?.schema;
      if (jsonSchema) Object.assign(output, { jsonSchema });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) =>
      before(bridge, port, await bridge.session(sessionID), { id: callID, tool, input: args ?? {} }),
    "shell.env": async ({ sessionID, callID }, { env }) => {
      const session = sessionID ? await bridge.session(sessionID) : undefined;
      const open = session && findCall(session, callID);
      // An agent's own rule, or an earlier "always", can keep the host from asking.
      if (open?.outcome.ask && !open.isAsked) await confirmCall(bridge, session as Session, open);
      Object.assign(env, shellEnvironment(bridge, session, env.PATH ?? process.env.PATH));
    },
    "tool.execute.after": async ({ sessionID, callID }, result) => {
      const session = await bridge.session(sessionID);
      const open = findCall(session, callID);
      if (!open || !result) return;
      await after(bridge, port, session, open, result);
    },
  };
}
