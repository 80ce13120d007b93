import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import type { Ending, HostEvent } from "../host.ts";

/** Returns what stops the listening. */
export function listen({ event }: TuiPluginApi, emit: (event: HostEvent) => void): () => void {
  // 1.x repeats "busy", reports an error before "idle", and then says "idle" twice.
  const running = new Map<string, Ending>();
  const titles = new Map<string, string>();

  function onIdle(session: string): void {
    const ending = running.get(session);
    running.delete(session);
    if (ending) emit({ type: "turnEnded", session, ending });
  }

  function onListed({ id, title, parentID }: { id: string; title: string; parentID?: string }): void {
    if (parentID || titles.get(id) === title) return;
    titles.set(id, title);
    emit({ type: "listed", session: id });
  }

  const listeners = [
    event.on("session.status", ({ properties: { sessionID, status } }) => {
      if (status.type === "idle") onIdle(sessionID);
      else if (!running.has(sessionID)) running.set(sessionID, "completed");
    }),
    event.on("session.idle", ({ properties }) => onIdle(properties.sessionID)),
    event.on("session.error", ({ properties: { sessionID, error } }) => {
      if (sessionID && running.has(sessionID))
        running.set(sessionID, error?.name === "MessageAbortedError" ? "interrupted" : "failed");
    }),
    // An overflow of the context is reported as an error, and then cured.
    event.on("session.compacted", ({ properties: { sessionID } }) => {
      if (running.has(sessionID)) running.set(sessionID, "completed");
    }),
    event.on("message.part.delta", ({ properties: { sessionID, delta } }) =>
      emit({ type: "streamed", session: sessionID, characters: delta.length }),
    ),
    event.on("permission.asked", ({ properties: { sessionID, id } }) =>
      emit({ type: "asked", kind: "permission", session: sessionID, id }),
    ),
    event.on("question.asked", ({ properties: { sessionID, id } }) =>
      emit({ type: "asked", kind: "question", session: sessionID, id }),
    ),
    event.on("session.created", ({ properties }) => onListed(properties.info)),
    event.on("session.updated", ({ properties }) => onListed(properties.info)),
    event.on("session.deleted", ({ properties: { info } }) => {
      if (!info.parentID) emit({ type: "deleted", session: info.id });
    }),
  ];
  return () => {
    for (const stop of listeners) stop();
  };
}
