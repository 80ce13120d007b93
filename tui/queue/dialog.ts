// The queue's dialog: the list, and what can be done with one draft.
import type { Change, Draft, QueuedDraft } from "../../protocol/automation.ts";
import { plural } from "../../protocol/words.ts";
import type { FeatureContext } from "../feature.ts";
import { textOf } from "../shared/draft.ts";
import { clip } from "../shared/text.ts";
import type { Queue } from "./runtime.ts";

const TITLE_COLUMNS = 50;

/** Empty for a draft that is only text. */
export function attachmentCounts(draft: Draft): string {
  const amountOf = (type: string): number => draft.filter((part) => part.type === type).length;
  const counts = ["file", "agent", "skill"].filter(amountOf).map((type) => plural(amountOf(type), type));
  return counts.join(" · ");
}

function partCounts(draft: Draft): string {
  const hasText = draft.some((part) => part.type === "text" && part.text.trim());
  return [hasText && "text", attachmentCounts(draft)].filter(Boolean).join(" · ");
}

export async function openDraft(
  context: FeatureContext,
  queue: Queue,
  session: string,
  item: QueuedDraft,
): Promise<void> {
  const { dialogs, automations } = context;
  const { id, draft, parked } = item;
  const index = queue.items().findIndex((other) => other.id === id);
  const change = (made: Change) => (): Promise<void> => automations.change(session, made);

  async function edit(): Promise<void> {
    const text = await dialogs.input({ title: "Edit the draft", value: textOf(draft) });
    if (text === undefined) return;
    try {
      await automations.change(session, { type: "edit", id, text });
    } catch (error) {
      // The old text may have gone out meanwhile. The new text is then not lost with it.
      if (context.host.prompt.isEmpty()) context.host.prompt.write([{ type: "text", text }]);
      throw error;
    }
  }

  await dialogs.menu(clip(textOf(draft), TITLE_COLUMNS), [
    parked !== undefined && { title: "Send again", run: change({ type: "unpark", id }) },
    !attachmentCounts(draft) && { title: "Edit", run: edit },
    { title: "Move to the prompt", run: () => queue.moveToPrompt(session, item) },
    index > 0 && { title: "Move up", run: change({ type: "move", id, to: index - 1 }) },
    index < queue.items().length - 1 && { title: "Move down", run: change({ type: "move", id, to: index + 1 }) },
    { title: "Remove", run: change({ type: "remove", id }) },
  ]);
}

export async function clearQueue(
  { dialogs, automations }: FeatureContext,
  queue: Queue,
  session: string,
): Promise<void> {
  const isSure = await dialogs.confirm(
    "Clear the queue?",
    `This discards ${plural(queue.items().length, "draft")}.`,
    "Clear",
  );
  if (isSure) await automations.change(session, { type: "clearQueue" });
}

export function togglePause({ automations }: FeatureContext, queue: Queue, session: string): Promise<void> {
  return automations.change(session, { type: queue.isPaused() ? "resumeQueue" : "pauseQueue" });
}

export async function openQueue(context: FeatureContext, queue: Queue, session: string): Promise<void> {
  const drafts = queue.items().map((item, index) => ({
    title: `${index + 1}. ${clip(textOf(item.draft), TITLE_COLUMNS - partCounts(item.draft).length - 4)}`,
    footer: item.parked ? "parked" : partCounts(item.draft),
    category: clip(queue.status(), TITLE_COLUMNS),
    run: () => openDraft(context, queue, session, item),
  }));
  await context.dialogs.menu(`Queue: ${plural(drafts.length, "draft")}`, [
    ...drafts,
    {
      title: queue.isPaused() ? "Resume" : "Pause",
      category: "Actions",
      run: () => togglePause(context, queue, session),
    },
    drafts.length > 0 && { title: "Clear", category: "Actions", run: () => clearQueue(context, queue, session) },
  ]);
}
