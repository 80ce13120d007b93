import type { Context } from "@opencode/plugin/tui/context";
import type { HostEvent } from "../host.ts";

/** Returns what stops the listening. */
export function listen({ data }: Context, emit: (event: HostEvent) => void): () => void {
  // The shim holds back the continue after a compaction by interrupting it, and that is no stop by the user.
  const justCompacted = new Set<string>();

  return data.listen(({ details: event }) => {
    const session = (event.data as { sessionID?: string } | undefined)?.sessionID ?? "";
    switch (event.type) {
      case "session.text.delta":
      case "session.reasoning.delta":
      case "session.tool.input.delta":
        justCompacted.delete(session);
        return emit({ type: "streamed", session, characters: event.data.delta.length });
      case "session.compaction.ended":
        return justCompacted.add(session);
      case "session.execution.started":
      case "session.tool.called":
        return justCompacted.delete(session);
      case "session.execution.succeeded":
        return emit({ type: "turnEnded", session, ending: "completed" });
      case "session.execution.failed":
        return emit({ type: "turnEnded", session, ending: "failed" });
      case "session.execution.interrupted":
        return emit({ type: "turnEnded", session, ending: justCompacted.has(session) ? "completed" : "interrupted" });
      case "permission.asked":
        return emit({ type: "asked", kind: "permission", session, id: event.data.id });
      case "form.created":
        return emit({ type: "asked", kind: "question", session: event.data.form.sessionID, id: event.data.form.id });
      case "session.created":
        return event.data.parentID || emit({ type: "listed", session });
      case "session.renamed":
      case "session.archived":
      case "session.unarchived":
        return emit({ type: "listed", session });
      case "session.deleted":
        return emit({ type: "deleted", session });
      case "session.inbox.cancelled":
      case "rpc.opencode.goal.changed":
        return emit({ type: "nativeChanged", session });
    }
  });
}

/** A list that a plugin reloads is announced without its directory, and the TUI would go on showing the old one. */
export function followReloads({ data }: Context, directory: () => string): () => void {
  return data.listen(({ details: { type, location } }) => {
    const list = (["command", "agent", "skill"] as const).find((name) => type === `${name}.updated`);
    if (!list || location) return;
    const here = { directory: directory() };
    data.location[list].invalidate(here);
    // The host asks again when it next needs the list.
    data.location[list].sync(here).catch(() => {});
  });
}
