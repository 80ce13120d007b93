// The rules of a session's goal. Nothing here reads the disk or the clock.
import type { AskPolicy, Audit, Goal } from "../../protocol/automation.ts";
import type { FeatureSettings } from "../../protocol/features.ts";
import { UserError } from "../errors.ts";

export type GoalSettings = FeatureSettings["autopilot"]["settings"];

const MAX_OBJECTIVE_CHARACTERS = 4000;
const KEPT_AUDITS = 20;

export function newGoal(text: string, askPolicy: AskPolicy, settings: GoalSettings, now: number): Goal {
  const objective = text.trim();
  const { length } = [...objective];
  if (length === 0) throw new UserError("The objective is empty.");
  if (length > MAX_OBJECTIVE_CHARACTERS) {
    throw new UserError(`The objective has ${length} characters, and the limit is ${MAX_OBJECTIVE_CHARACTERS}.`);
  }
  const progress = { turns: 0, elapsedMs: 0, activeSince: now, notBefore: 0, audits: [] };
  return { objective, state: "active", askPolicy, maxTurns: settings.maxTurns, ...progress };
}

export function stopGoal(goal: Goal | undefined, state: Goal["state"], note: string, now: number): void {
  if (goal?.state !== "active") return;
  const elapsedMs = goal.elapsedMs + now - (goal.activeSince ?? now);
  Object.assign(goal, { state, note, elapsedMs, activeSince: undefined });
}

/** A goal that has used up its turns gets as many again. */
export function resumeGoal(goal: Goal | undefined, settings: GoalSettings, now: number): void {
  if (!goal) throw new UserError("This session has no goal.");
  if (goal.state === "complete") throw new UserError("This goal is complete. Set a new one.");
  if (goal.state === "active") return;
  if (goal.state === "budgetLimited") goal.maxTurns = goal.turns + settings.maxTurns;
  Object.assign(goal, { state: "active", note: undefined, activeSince: now });
}

/** Records the audit, and stops the goal unless it should go on. */
export function applyAudit(goal: Goal, audit: Audit, settings: GoalSettings): void {
  goal.audits = [audit, ...goal.audits].slice(0, KEPT_AUDITS);
  const { decision, problem, time } = audit;
  if (!decision) stopGoal(goal, "paused", problem ?? "The audit failed.", time);
  else if (decision.status === "blocked") stopGoal(goal, "paused", "The auditor says that it needs you.", time);
  else if (decision.confidence < settings.minConfidenceToContinue) {
    stopGoal(goal, "paused", `The auditor is only ${Math.round(decision.confidence * 100)}% confident.`, time);
  } else if (decision.status === "complete") stopGoal(goal, "complete", "The objective is met.", time);
  else if (goal.turns >= goal.maxTurns) stopGoal(goal, "budgetLimited", "Resume to allow more turns.", time);
}
