// The adapter for OpenCode 2.x.
import { Bridge } from "../core/bridge.ts";
import { sessions } from "../core/session.ts";
import { abortTurn, endAllSessions, endSession, finishCompaction } from "../core/turns.ts";
import type { Context } from "./context.ts";
import { Lists } from "./lists.ts";
import { Port } from "./port.ts";
import { hookPrompts, restoreModel, summaryOf } from "./prompts.ts";
import { hookTools } from "./tools.ts";

interface HostEvent {
  type: string;
  created: number;
  location?: { directory: string };
  data?: { sessionID?: string; error?: { message: string; status?: number } };
}

const LIST_EVENTS = ["plugin.updated", "command.updated", "agent.updated", "skill.updated", "model.updated"];
const SESSION_EVENTS = [
  "execution.failed",
  "execution.interrupted",
  "compaction.ended",
  "compaction.failed",
  "deleted",
];

/** Events come from every directory, and lag behind hooks. */
async function onEvent(
  ctx: Context,
  bridge: Bridge,
  lists: Lists,
  { type, created, location, data }: HostEvent,
): Promise<void> {
  const { directory } = bridge.context;
  if (location?.directory === directory) lists.onHostChange(type);
  const session = sessions.get(data?.sessionID ?? "");
  if (session?.directory !== directory) return;
  const isAboutThisTurn = created >= (session.turnStartedAt ?? 0);
  if (type.startsWith("session.execution.") && isAboutThisTurn)
    await Promise.all([abortTurn(bridge, session, data?.error), restoreModel(ctx, session)]);
  if (type === "session.compaction.ended") await finishCompaction(bridge, session, () => summaryOf(ctx, session.id));
  if (type === "session.compaction.failed") session.compaction = undefined;
  if (type === "session.deleted") await endSession(bridge, session, "other").then(() => sessions.delete(session.id));
}

export async function setup(ctx: Context): Promise<() => Promise<void>> {
  const port = new Port(ctx);
  const bridge = new Bridge(port, ctx.location.directory, ctx.options);
  const lists = new Lists(ctx, bridge, port);
  port.update = (index) => lists.apply(index);
  port.reload = async () => void (await lists.reconcile(true));
  lists.applied = await bridge.load();
  await lists.register();
  await hookPrompts(ctx, bridge, lists);
  await hookTools(ctx, bridge, lists);
  bridge.watch();

  bridge.checkHostVersion(ctx.app.version);
  const closing = new AbortController();
  const types = [...LIST_EVENTS, ...SESSION_EVENTS.map((name) => `session.${name}`)];
  const listen = async (): Promise<void> => {
    for await (const event of ctx.event.subscribe({ signal: closing.signal }) as AsyncIterable<HostEvent>) {
      // An event has nobody to report to, and the session may be gone by now.
      if (types.includes(event.type)) onEvent(ctx, bridge, lists, event).catch(() => {});
    }
  };
  listen().catch(() => {});

  return async () => {
    closing.abort();
    bridge.close();
    await endAllSessions(bridge);
  };
}
