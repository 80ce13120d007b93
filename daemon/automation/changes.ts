// Applies what a user asked for to a session's queue and goal.
import type { Automation, Change } from "../../protocol/automation.ts";
import { UserError } from "../errors.ts";
import { type GoalSettings, newGoal, resumeGoal, stopGoal } from "./goal.ts";
import { addDraft, editDraft, moveDraft, removeDraft, unparkDraft } from "./queue.ts";

const BY_USER = "Paused by you.";

/** A send can leave no message behind, and so look like the idle before it. These free that idle again. */
const FRESH_STARTS: Change["type"][] = ["unpark", "resumeQueue", "setGoal", "resumeGoal", "halt", "forget"];

export function applyChange(state: Automation, change: Change, settings: GoalSettings, now: number): void {
  switch (change.type) {
    case "add":
      addDraft(state, change.id, change.draft);
      break;
    case "edit":
      editDraft(state, change.id, change.text);
      break;
    case "move":
      moveDraft(state, change.id, change.to);
      break;
    case "remove":
      removeDraft(state, change.id);
      break;
    case "unpark":
      unparkDraft(state, change.id);
      break;
    case "pauseQueue":
      state.paused = BY_USER;
      break;
    case "resumeQueue":
      delete state.paused;
      break;
    case "clearQueue":
      state.queue = state.queue.filter(({ id }) => id === state.claim?.draftId);
      break;
    case "setGoal":
      if (state.claim?.purpose === "goal") throw new UserError("The current goal is starting a turn. Try again.");
      state.goal = newGoal(change.objective, change.askPolicy, settings, now);
      break;
    case "pauseGoal":
      stopGoal(state.goal, "paused", BY_USER, now);
      break;
    case "resumeGoal":
      resumeGoal(state.goal, settings, now);
      break;
    case "clearGoal":
      delete state.goal;
      break;
    case "halt":
      if (state.queue.some(({ id }) => id !== state.claim?.draftId)) state.paused ??= change.reason;
      stopGoal(state.goal, "paused", change.reason, now);
      break;
    case "forget":
      Object.assign(state, { queue: [], paused: undefined, goal: undefined, claim: undefined });
  }
  if (FRESH_STARTS.includes(change.type) && !state.claim) delete state.continuedAfter;
  // The audit of a goal that was replaced or stopped must not continue what is there now.
  const isGoalGone = change.type === "setGoal" || state.goal?.state !== "active";
  if (isGoalGone && state.claim?.purpose === "audit") delete state.claim;
}
