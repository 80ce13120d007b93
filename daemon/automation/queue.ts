// The rules of a session's queue. Nothing here reads the disk or the clock.
import type { Automation, Draft, QueuedDraft } from "../../protocol/automation.ts";
import { UserError } from "../errors.ts";

/** The draft that goes out at the next idle, if any does. */
export function nextDraft({ queue, paused }: Automation): QueuedDraft | undefined {
  return paused || queue[0]?.parked ? undefined : queue[0];
}

/** Another window may have sent or removed the draft since this one listed it. */
function changeable(state: Automation, id: string): QueuedDraft {
  const item = state.queue.find((candidate) => candidate.id === id);
  if (!item) throw new UserError("That draft is no longer in the queue.");
  if (state.claim?.draftId === id) throw new UserError("That draft is being sent.");
  return item;
}

export function addDraft(state: Automation, id: string, draft: Draft): void {
  if (draft.every((part) => part.type === "text" && !part.text.trim())) throw new UserError("The draft is empty.");
  // A request that is repeated after a lost reply adds nothing.
  if (!state.queue.some((item) => item.id === id)) state.queue.push({ id, draft });
}

export function editDraft(state: Automation, id: string, text: string): void {
  const item = changeable(state, id);
  if (item.draft.some((part) => "data" in part)) throw new UserError("Only a draft without attachments can be edited.");
  if (!text.trim()) throw new UserError("The draft is empty. Remove it instead.");
  item.draft = [{ type: "text", text }];
}

export function removeDraft(state: Automation, id: string): QueuedDraft {
  const item = changeable(state, id);
  state.queue.splice(state.queue.indexOf(item), 1);
  return item;
}

export function moveDraft(state: Automation, id: string, to: number): void {
  state.queue.splice(to, 0, removeDraft(state, id));
}

export function unparkDraft(state: Automation, id: string): void {
  delete changeable(state, id).parked;
}
