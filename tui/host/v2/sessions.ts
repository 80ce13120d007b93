import type { Context } from "@opencode/plugin/tui/context";
import { BUSY, SIDE_TITLE, SNAPSHOT_MESSAGES, spokenLine, toolLine } from "../common.ts";
import type { Ask, Sessions } from "../host.ts";

type Message = ReturnType<Context["data"]["session"]["message"]["list"]>[number];

/** Without a message, a cancelled question counts as an interruption by the user. */
const NO_ANSWER = "Nobody is there to answer. Decide for yourself.";

function linesOf(message: Message): string[] {
  if (message.type === "user" || message.type === "synthetic") return [spokenLine("user", message.text)];
  if (message.type === "compaction" && "summary" in message) return [spokenLine("summary", message.summary)];
  if (message.type !== "assistant") return [];
  return message.content.flatMap((part) => {
    if (part.type !== "tool") return part.type === "text" ? [spokenLine("assistant", part.text)] : [];
    const { state } = part;
    const content = state.status === "completed" ? state.content : [];
    const output = content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
    return [toolLine(part.name, state.input, state.status === "error" ? state.error.message : output)];
  });
}

export function createSessions({ client, data }: Context, directory: () => string): Sessions {
  const known = data.session;

  async function hasNativeGoal(sessionID: string): Promise<boolean> {
    const request = {
      rpcID: "opencode.goal",
      method: "get",
      location: { directory: directory() },
      input: { sessionID },
    };
    // The call fails where the user has switched the native goal off.
    const reply = await client.rpc.call(request).catch(() => undefined);
    return reply?.output?.status === "active";
  }

  async function holderOf(sessionID: string): Promise<string | undefined> {
    if (await hasNativeGoal(sessionID)) return "OpenCode's own /goal";
    // In this order: a prompt leaves the inbox only once the session is active.
    const inbox = await client.session.inbox.list({ sessionID });
    if (sessionID in (await client.session.active())) return BUSY;
    return inbox.some(({ type }) => type === "user") ? "OpenCode's own queue" : undefined;
  }

  return {
    title: (session) => known.get(session)?.title,
    isBusy: (session) => known.status(session) === "running",
    isChild: (session) => Boolean(known.get(session)?.parentID),
    isHere: (session) => known.get(known.root(session))?.location.directory === directory(),
    asks: (session) => [
      ...(known.permission.list(session) ?? []).map(
        ({ id, action, source }): Ask => ({ kind: "permission", id, session, permission: action, call: source?.id }),
      ),
      ...(known.form.list(session) ?? []).map(
        ({ id, metadata }): Ask => ({ kind: "question", id, session, permission: String(metadata?.kind) }),
      ),
    ],
    lastReply(session) {
      const reply = known.message
        .list(session)
        .findLast((message) => message.type === "assistant" && message.finish === "stop");
      if (reply?.type !== "assistant" || !reply.tokens) return undefined;
      const { created, streamed, completed = created } = reply.time;
      return { tokens: reply.tokens.output + reply.tokens.reasoning, ms: (streamed ?? completed) - created };
    },
    parentOf: async (sessionID) => (await client.session.get({ sessionID })).parentID,
    childrenOf: async (parentID) => (await client.session.list({ parentID, limit: 200 })).data.map(({ id }) => id),
    async recent(limit) {
      const { data: sessions } = await client.session.list({
        directory: directory(),
        parentID: null,
        order: "desc",
        limit,
      });
      return sessions.map(({ id, title = "Untitled", time }) => ({ id, title, updated: time.updated }));
    },
    async snapshot(sessionID) {
      const { data: newestFirst } = await client.message.list({ sessionID, order: "desc", limit: SNAPSHOT_MESSAGES });
      return {
        heldBy: await holderOf(sessionID),
        lastMessageId: newestFirst.find(({ type }) => ["user", "synthetic", "assistant"].includes(type))?.id ?? "",
        transcript: newestFirst.toReversed().flatMap(linesOf).join("\n"),
      };
    },
    approve: ({ session, id }) => client.permission.reply({ sessionID: session, requestID: id, decision: "once" }),
    rejectQuestion: ({ session, id }) => known.form.cancel({ sessionID: session, formID: id, message: NO_ANSWER }),
    // Through a session, because the call that needs none does not know the project's own providers.
    async askModel(parentID, { provider, id }, prompt, signal) {
      const permissions = [{ action: "*", resource: "*", effect: "deny" as const }];
      const model = { providerID: provider, id };
      const sessionID = (await client.session.create({ parentID, title: SIDE_TITLE, model, permissions })).id;
      try {
        return (await client.session.generate({ sessionID, prompt }, { signal })).text;
      } finally {
        await client.session.remove({ sessionID });
      }
    },
  };
}
