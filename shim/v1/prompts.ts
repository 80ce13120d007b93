// 1.x's hooks around a prompt and a model request.

import type { Hooks } from "@opencode-ai/plugin";
import type { Expansion } from "../../protocol/session.ts";
import { messageOf } from "../../protocol/text.ts";
import type { Bridge } from "../core/bridge.ts";
import { splitModel } from "../core/port.ts";
import type { Session } from "../core/session.ts";
import { admitPrompt, beginCompaction, beginStep, finishCompaction, systemText } from "../core/turns.ts";
import type { Message, Part } from "./api.ts";
import { INERT_TEMPLATE } from "./config.ts";
import { removeRefusedCompaction } from "./events.ts";
import { OWN_PROMPT, type Port } from "./port.ts";
import { reportFailedCalls, restoreInputs } from "./tools.ts";
import { trackOf } from "./track.ts";

type UserMessage = Parameters<NonNullable<Hooks["chat.message"]>>[1]["message"] & { model: { variant?: string } };

/** Only the requests of a turn hold this. Titles and summaries need nothing of ours. */
const ENVIRONMENT_BLOCK = "<env>";
const SKILL_LIST = "Use the skill tool to load a skill";
const FORK_PLACEHOLDER = "(ocb supplies this task's text.)";

const modelName = ({ model }: UserMessage): string => `${model.providerID}/${model.modelID}`;

/** Parts are shown in the order of their ids, so these follow the last one. */
function addContext(parts: Part[], message: UserMessage, texts: string[]): void {
  const lastId = parts.at(-1)?.id ?? message.id.replace(/^msg/, "prt");
  const place = { sessionID: message.sessionID, messageID: message.id };
  if (texts.length > 0)
    parts.push({ id: `${lastId}x`, ...place, type: "text", text: texts.join("\n"), synthetic: true });
}

async function applyAgent(bridge: Bridge, port: Port, session: Session, message: UserMessage): Promise<void> {
  const agent = port.injected?.agents.find(({ name }) => name === message.agent);
  if (agent?.deniedTools.length) {
    message.tools = { ...message.tools, ...Object.fromEntries(agent.deniedTools.map((tool) => [tool, false])) };
  }
  const inherited = session.parent?.model ?? session.model;
  if (agent?.model && inherited && !(await bridge.usableModel(modelName(message))))
    message.model = splitModel(inherited);
  session.agent = message.agent;
  session.model = modelName(message);
  trackOf(session).variant = message.model.variant;
}

async function applyExpansion(
  bridge: Bridge,
  session: Session,
  expansion: Expansion,
  message: UserMessage,
  part: Part,
): Promise<void> {
  const model = await bridge.usableModel(expansion.model);
  if (!expansion.fork) {
    part.text = expansion.text;
    if (model) message.model = splitModel(model);
    return;
  }
  trackOf(session).forkText = expansion.text;
  delete part.text;
  const { name, fork } = expansion;
  Object.assign(part, { type: "subtask", agent: fork, description: name, command: name, prompt: FORK_PLACEHOLDER });
  if (model) Object.assign(part, { model: splitModel(model) });
}

/** A throw in `chat.message` shows only a generic error, so the turn starts, unread, and ends with the reason. */
function reject(bridge: Bridge, session: Session, parts: Part[], reason: string, wasBusy: boolean): void {
  if (wasBusy) {
    // Ending this turn would end the one that is running.
    void bridge.say({ level: "warning", text: reason });
    throw new Error(reason);
  }
  const texts = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
  parts.splice(0, parts.length, ...texts.map((part) => ({ ...part, ignored: true })));
  session.halt = reason;
}

async function onMessage(bridge: Bridge, port: Port, message: UserMessage, parts: Part[]): Promise<void> {
  port.releaseNotices();
  const session = await bridge.session(message.sessionID);
  const track = trackOf(session);
  const { command } = track;
  Object.assign(track, { command: undefined, steps: 0 });
  if (track.hasRefusedCompaction) await removeRefusedCompaction(port, session);
  await applyAgent(bridge, port, session, message);
  if (parts.some(({ metadata }) => metadata?.[OWN_PROMPT])) return;

  const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
  const [first] = typed;
  if (first?.text === FORK_PLACEHOLDER && session.parent) first.text = trackOf(session.parent).forkText;
  const isOurs = command && first?.text === INERT_TEMPLATE.replace(/\$\d+$/, "");
  const text = command ? `/${command.name} ${command.arguments}`.trim() : typed.map((part) => part.text).join("\n");
  const wasBusy = session.isBusy && track.messages !== undefined;
  await finishCompaction(bridge, session, async () => track.lastText);
  const admission = await admitPrompt(bridge, session, { text, command: isOurs ? command : undefined });
  if (admission.rejection) {
    if (first) first.text = text;
    return reject(bridge, session, parts, admission.rejection, wasBusy);
  }
  if (admission.expansion && first) await applyExpansion(bridge, session, admission.expansion, message, first);
  addContext(parts, message, admission.context);
}

async function onStep(bridge: Bridge, port: Port, messages: Message[]): Promise<void> {
  const id = messages[0]?.info.sessionID;
  if (!id) return;
  const session = await bridge.session(id);
  const track = trackOf(session);
  restoreInputs(messages);
  // A compaction passes here too, with only the part that it summarises.
  if (session.compaction && !session.compaction.finished) return;
  Object.assign(track, { messages, ending: undefined, lastText: "" });
  await reportFailedCalls(bridge, session, messages);
  // At its limit 1.x only asks the model to stop. A subagent that goes on regardless is ended.
  const limit = session.parent && port.injected?.agents.find(({ name }) => name === session.agent)?.steps;
  if (limit && ++track.steps > limit) session.halt ??= `${session.agent} has reached its limit of ${limit} turns.`;
}

export function promptHooks(bridge: Bridge, port: Port): Hooks {
  return {
    "command.execute.before": async ({ command, sessionID, arguments: args }) => {
      trackOf(await bridge.session(sessionID)).command = { name: command, arguments: args };
    },
    "chat.message": (_input, { message, parts }) => onMessage(bridge, port, message, parts as Part[]),
    "experimental.chat.messages.transform": (_input, { messages }) => onStep(bridge, port, messages as Message[]),
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const [first] = system;
      if (!sessionID || !first?.includes(ENVIRONMENT_BLOCK)) return;
      system[0] = first + systemText(bridge, await bridge.session(sessionID), first.includes(SKILL_LIST));
    },
    "chat.params": async ({ sessionID }) => beginStep(await bridge.session(sessionID)),
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      trackOf(await bridge.session(sessionID)).lastText = text;
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const session = await bridge.session(sessionID);
      const track = trackOf(session);
      track.messages = undefined;
      try {
        context.push(...(await beginCompaction(bridge, session)));
      } catch (error) {
        Object.assign(track, { hasRefusedCompaction: true, ending: {} });
        void bridge.say({ level: "warning", text: messageOf(error) });
        throw error;
      }
    },
    "experimental.compaction.autocontinue": async ({ sessionID }, output) => {
      const session = await bridge.session(sessionID);
      const outcome = await finishCompaction(bridge, session, async () => trackOf(session).lastText);
      if (outcome.holdContinuation) output.enabled = false;
    },
  };
}
