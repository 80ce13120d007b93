import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { BUSY, SIDE_TITLE, SNAPSHOT_MESSAGES, spokenLine, toolLine } from "../common.ts";
import type { Ask, Sessions } from "../host.ts";

type Part = ReturnType<TuiPluginApi["state"]["part"]>[number];

/** The client otherwise returns its errors. */
const THROW = { throwOnError: true } as const;

function linesOf(role: string, part: Part): string[] {
  if (part.type === "text") return part.ignored ? [] : [spokenLine(role, part.text)];
  if (part.type !== "tool") return [];
  const { state } = part;
  return [toolLine(part.tool, state.input, "output" in state ? state.output : "error" in state ? state.error : "")];
}

export function createSessions(api: TuiPluginApi): Sessions {
  const known = api.state.session;
  return {
    title: (session) => known.get(session)?.title,
    isBusy: (session) => (known.status(session)?.type ?? "idle") !== "idle",
    isChild: (session) => Boolean(known.get(session)?.parentID),
    isHere: () => true,
    asks: (session) => [
      ...known
        .permission(session)
        .map(({ id, permission, tool }): Ask => ({ kind: "permission", id, session, permission, call: tool?.callID })),
      ...known.question(session).map(({ id }): Ask => ({ kind: "question", id, session, permission: "question" })),
    ],
    lastReply(session) {
      // A message that calls tools is complete only once they have run.
      const reply = known
        .messages(session)
        .findLast((message) => message.role === "assistant" && message.finish === "stop" && message.time.completed);
      if (reply?.role !== "assistant") return undefined;
      return {
        tokens: reply.tokens.output + reply.tokens.reasoning,
        ms: (reply.time.completed ?? 0) - reply.time.created,
      };
    },
    parentOf: async (sessionID) => (await api.client.session.get({ sessionID }, THROW)).data.parentID,
    childrenOf: async (sessionID) => (await api.client.session.children({ sessionID }, THROW)).data.map(({ id }) => id),
    async recent(limit) {
      const { data } = await api.client.session.list({ roots: true, limit }, THROW);
      return data.map(({ id, title, time }) => ({ id, title, updated: time.updated }));
    },
    async snapshot(sessionID) {
      // In this order: a turn that starts between the two then shows as busy.
      const { data: messages } = await api.client.session.messages({ sessionID, limit: SNAPSHOT_MESSAGES }, THROW);
      const { data: statuses } = await api.client.session.status({}, THROW);
      return {
        heldBy: (statuses[sessionID]?.type ?? "idle") === "idle" ? undefined : BUSY,
        lastMessageId: messages.at(-1)?.info.id ?? "",
        transcript: messages.flatMap(({ info, parts }) => parts.flatMap((part) => linesOf(info.role, part))).join("\n"),
      };
    },
    async approve({ id }) {
      await api.client.permission.reply({ requestID: id, reply: "once" }, THROW);
    },
    async rejectQuestion({ id }) {
      await api.client.question.reject({ requestID: id }, THROW);
    },
    async askModel(parentID, model, text, signal) {
      // The server's own error for this names no cause.
      if (!api.state.provider.some(({ id, models }) => id === model.provider && model.id in models)) {
        throw new Error(`Model not found: ${model.provider}/${model.id}`);
      }
      const permission = [{ permission: "*", pattern: "*", action: "deny" as const }];

      const sessionID = (await api.client.session.create({ parentID, title: SIDE_TITLE, permission }, THROW)).data.id;
      try {
        const request = { sessionID, model: { providerID: model.provider, modelID: model.id } };
        const { data } = await api.client.session.prompt(
          { ...request, parts: [{ type: "text", text }] },
          { ...THROW, signal },
        );
        if (data.info.error) throw data.info.error;
        return data.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
      } finally {
        if (signal.aborted) await api.client.session.abort({ sessionID });
        await api.client.session.delete({ sessionID });
      }
    },
  };
}
