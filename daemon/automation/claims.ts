// Who starts a session's next turn: one window, once for each idle, and the queue before the goal.
import { randomUUID } from "node:crypto";
import type { Automation, Claim, Delivery } from "../../protocol/automation.ts";
import type { ReplyOf, RequestOf } from "../../protocol/routes.ts";
import { auditPrompt, continuationPrompt, firstPrompt, readAnswer } from "./audit.ts";
import { applyAudit, type GoalSettings, stopGoal } from "./goal.ts";
import { nextDraft } from "./queue.ts";

/** Longer than a window waits for the host or the auditor, so only a window that is gone runs into them. */
const CLAIM_MS: Record<Claim["purpose"], number> = { draft: 90_000, goal: 90_000, audit: 240_000 };

type Idle = Pick<RequestOf<"claimDraft">, "pid" | "after">;

function grant(state: Automation, purpose: Claim["purpose"], { pid, after }: Idle, now: number): Claim {
  if (purpose !== "audit") state.continuedAfter = after;
  state.claim = { id: randomUUID(), pid, purpose, expires: now + CLAIM_MS[purpose] };
  return state.claim;
}

export function claimDraft(state: Automation, idle: Idle, now: number): ReplyOf<"claimDraft"> {
  const item = nextDraft(state);
  // An audit has sent nothing yet, so it gives way.
  const isTaken = state.claim && state.claim.purpose !== "audit";
  if (!item || isTaken || state.continuedAfter === idle.after) return {};
  const claim = Object.assign(grant(state, "draft", idle, now), { draftId: item.id });
  return { granted: { claim: claim.id, draft: item.draft } };
}

export function claimGoal(state: Automation, idle: Idle & { transcript: string }, now: number): ReplyOf<"claimGoal"> {
  const { goal, queue, claim, continuedAfter } = state;
  if (goal?.state !== "active" || now < goal.notBefore) return {};
  if (queue.length > 0 || claim || continuedAfter === idle.after) return {};
  const isAudit = goal.turns > 0;
  const prompt = isAudit ? auditPrompt(goal, idle.transcript) : firstPrompt(goal);
  if (isAudit) goal.auditPrompt = prompt;
  return { granted: { claim: grant(state, isAudit ? "audit" : "goal", idle, now).id, isAudit, prompt } };
}

export function judgeGoal(
  state: Automation,
  { claim: id, after, answer }: Pick<RequestOf<"judgeGoal">, "claim" | "after" | "answer">,
  settings: GoalSettings,
  now: number,
): ReplyOf<"judgeGoal"> {
  const { goal, claim } = state;
  if (!goal || claim?.id !== id || claim.purpose !== "audit") return {};
  delete state.claim;
  const reading = "text" in answer ? readAnswer(answer.text) : { problem: `The audit failed: ${answer.error}` };
  applyAudit(goal, { time: now, turn: goal.turns, ...reading }, settings);
  if (goal.state !== "active" || state.queue.length > 0) return {};
  grant(state, "goal", { pid: claim.pid, after }, now).id = id;
  return { prompt: continuationPrompt(goal) };
}

export function releaseClaim(state: Automation, delivery: Delivery, cooldownMs: number, now: number): void {
  const { outcome, reason, isStillIdle } = delivery;
  const { claim, goal } = state;
  delete state.claim;
  if (!claim || claim.purpose === "audit") return;
  if (outcome === "deferred" || outcome === "failed" || isStillIdle) delete state.continuedAfter;
  if (outcome === "deferred") return;

  const item = state.queue.find(({ id }) => id === claim.draftId);
  const problem = `${outcome === "failed" ? "Not sent" : "Perhaps sent"}: ${reason}`;
  if (item && outcome === "sent") state.queue.splice(state.queue.indexOf(item), 1);
  else if (item) item.parked = problem;
  else if (outcome !== "sent") stopGoal(goal, "paused", problem, now);
  else if (goal) Object.assign(goal, { turns: goal.turns + 1, notBefore: now + cooldownMs });
}

/** Ends the claim of a window that closed or hangs. What it was sending is parked, never sent again. */
export function expireClaim(state: Automation, isAlive: (pid: number) => boolean, now: number): void {
  if (!state.claim || (now < state.claim.expires && isAlive(state.claim.pid))) return;
  releaseClaim(state, { outcome: "unknown", reason: "its window never reported back." }, 0, now);
}
