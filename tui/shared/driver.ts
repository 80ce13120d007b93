// Finds the moments at which the session on screen may be continued. Queue and Goal each run one driver, and the
// daemon's claim decides between them and between windows.

import { createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import type { Automation, Delivery, Draft } from "../../protocol/automation.ts";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import { BUSY } from "../host/common.ts";
import type { Snapshot } from "../host/host.ts";

export interface Idle extends Snapshot {
  session: string;
  /** What the daemon's claim routes need. */
  request: { session: string; pid: number; after: string };
  /** Sends unless the session has moved on since, and releases the claim either way. */
  deliver(claim: string, draft: Draft): Promise<void>;
}

export interface Work {
  /** Reactive. */
  isDue(state: Automation): boolean;
  run(idle: Idle): Promise<void>;
}

const RECHECK_MS = 500;

/** Returns what the next turn is waiting for. */
export function createDriver(context: FeatureContext, work: Work): () => string | undefined {
  const { host, daemon, automations } = context;
  const [heldBy, setHeldBy] = createSignal<string>();
  let isRunning = false;
  let isWanted = false;
  let isStopped = false;
  let recheck: NodeJS.Timeout | undefined;
  onCleanup(() => {
    isStopped = true;
  });

  const obstacle = createMemo(() => {
    const session = host.session();
    if (!session) return "a session";
    if (!daemon.isConnected()) return "the ocb daemon";
    if (host.sessions.asks(session).length > 0) return "your answer";
    return host.sessions.isBusy(session) ? BUSY : host.prompt.obstacle();
  });

  const isDue = createMemo(() => {
    const state = automations.current();
    return state !== undefined && !obstacle() && work.isDue(state);
  });

  async function isUnchanged(session: string, after: string): Promise<boolean> {
    const { heldBy, lastMessageId } = await host.sessions.snapshot(session);
    return !heldBy && lastMessageId === after;
  }

  async function send(session: string, after: string, draft: Draft): Promise<Delivery> {
    const isIdle = await isUnchanged(session, after).catch(() => undefined);
    if (isIdle === undefined) return { outcome: "failed", reason: "OpenCode did not answer." };
    if (!isIdle || host.session() !== session || obstacle()) return { outcome: "deferred" };
    const delivery = await host.prompt.send(session, draft);
    return { ...delivery, isStillIdle: await isUnchanged(session, after).catch(() => false) };
  }

  async function step(): Promise<void> {
    const session = host.session();
    if (!session || !isDue()) return;
    await automations.reportHalts();
    // The hooks' answer is about the idle after this message. `send` gives up if there is a newer one.
    const snapshot = await host.sessions.snapshot(session);
    const holder = snapshot.heldBy ?? ((await daemon.call("settled", { session })).isFree ? undefined : "a Stop hook");
    setHeldBy(holder);
    // The server can announce the end of a turn just before it counts the session as idle.
    if (holder === BUSY) recheck = setTimeout(wake, RECHECK_MS);
    await automations.reportHalts();
    if (holder || host.session() !== session || !isDue()) return;
    const after = snapshot.lastMessageId;
    await work.run({
      ...snapshot,
      session,
      request: { session, pid: process.pid, after },
      async deliver(claim, draft) {
        await daemon.query("releaseClaim", { session, claim, delivery: await send(session, after, draft) });
      },
    });
  }

  async function wake(): Promise<void> {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted && !isStopped) {
      isWanted = false;
      clearTimeout(recheck);
      await step().catch((error) => setHeldBy(`a retry (${messageOf(error)})`));
    }
    isRunning = false;
  }

  // The state is watched too: a claim that the daemon refused may be granted after any change.
  createEffect(on([isDue, automations.current], () => queueMicrotask(wake)));
  context.onEvent(({ type, session }) => {
    if ((type === "turnEnded" || type === "nativeChanged") && session === host.session()) queueMicrotask(wake);
  });
  return () => obstacle() ?? heldBy();
}
