// Moves drafts from the prompt to the daemon, and from there to the session, one for each turn.
import { randomUUID } from "node:crypto";
import { createEffect, createMemo, on } from "solid-js";
import type { QueuedDraft } from "../../protocol/automation.ts";
import type { FeatureContext } from "../feature.ts";
import { expandPastes, isSameDraft, textOf } from "../shared/draft.ts";
import { createDriver } from "../shared/driver.ts";

export interface Queue {
  items(): QueuedDraft[];
  isPaused(): boolean;
  /** The queue waits for the user. */
  isStuck(): boolean;
  /** What the queue is doing or waiting for. */
  status(): string;
  addFromPrompt(session: string): Promise<void>;
  moveToPrompt(session: string, item: QueuedDraft): Promise<void>;
}

export function createQueue(context: FeatureContext): Queue {
  const { host, daemon, automations, toast } = context;
  const items = (): QueuedDraft[] => automations.current()?.queue ?? [];
  const stuckBecause = (): string | undefined => items()[0]?.parked ?? automations.current()?.paused;
  let isAdding = false;

  const waitingFor = createDriver(context, {
    isDue: () => items().length > 0 && !stuckBecause(),
    async run({ request, deliver }) {
      const { granted } = await daemon.call("claimDraft", request);
      if (granted) await deliver(granted.claim, granted.draft);
    },
  });

  const parked = createMemo(() => items()[0]?.parked);
  createEffect(on(parked, (reason) => reason && toast("warning", `A draft is parked. ${reason}`)));

  return {
    items,
    isPaused: () => automations.current()?.paused !== undefined,
    isStuck: () => stuckBecause() !== undefined,
    status: () => stuckBecause() ?? (waitingFor() ? `Waiting for ${waitingFor()}` : "Sending"),
    async addFromPrompt(session) {
      // A second click would find the same draft still in the prompt.
      if (isAdding) return;
      const typed = host.prompt.read();
      if (!textOf(typed).trim()) return toast("info", "Type a draft first.");
      isAdding = true;
      try {
        await automations.change(session, { type: "add", id: randomUUID(), draft: expandPastes(typed) });
      } finally {
        isAdding = false;
      }
      // Only now that it is stored, and only if the user has not typed on.
      if (host.session() === session && isSameDraft(host.prompt.read(), typed)) host.prompt.write([]);
    },
    async moveToPrompt(session, { id, draft }) {
      if (host.prompt.read().length > 0) throw new Error("The prompt holds another draft. Send or clear that first.");
      await automations.change(session, { type: "remove", id });
      try {
        if (host.session() !== session) throw new Error("The session is no longer on screen.");
        host.prompt.write([...draft, ...host.prompt.read()]);
      } catch (error) {
        await automations.change(session, { type: "add", id, draft });
        throw error;
      }
    },
  };
}
