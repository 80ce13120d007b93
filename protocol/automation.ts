// What the TUI stores in the daemon: queued drafts, goals and usage history.
import { z } from "zod";
import { clientContext } from "./context.ts";

/** A prompt, cut at its pastes and mentions, so that its text can change without any offset going stale. */
export const draft = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({ type: z.literal("paste"), label: z.string(), text: z.string() }),
    /** `data` is the host's own record of the attachment. */
    z.object({ type: z.enum(["file", "agent", "skill"]), label: z.string(), data: z.record(z.string(), z.unknown()) }),
  ]),
);
export type Draft = z.infer<typeof draft>;

const queuedDraft = z.object({
  id: z.string(),
  draft,
  /** Why it waits for the user, who alone can tell whether it was sent. It holds up the drafts behind it. */
  parked: z.string().optional(),
});
export type QueuedDraft = z.infer<typeof queuedDraft>;

export const decision = z.object({
  status: z.enum(["continue", "complete", "blocked"]),
  confidence: z.number().min(0).max(1),
  reason: z.string().trim().min(1),
  nextPrompt: z.string().trim().nullish(),
  evidence: z.union([z.array(z.string()), z.string().transform((one) => [one])]).default([]),
});
export type Decision = z.infer<typeof decision>;

const audit = z.object({
  time: z.number(),
  turn: z.number(),
  decision: decision.optional(),
  /** Why there is no decision. */
  problem: z.string().optional(),
});
export type Audit = z.infer<typeof audit>;

const askPolicy = z.enum(["auto", "manual", "aggressive"]);
export type AskPolicy = z.infer<typeof askPolicy>;

const goal = z.object({
  objective: z.string(),
  state: z.enum(["active", "paused", "budgetLimited", "complete"]),
  /** Why the goal is not active. */
  note: z.string().optional(),
  askPolicy,
  turns: z.number(),
  maxTurns: z.number(),
  /** Time spent active before `activeSince`. */
  elapsedMs: z.number(),
  activeSince: z.number().optional(),
  /** The end of the cooldown. */
  notBefore: z.number(),
  auditPrompt: z.string().optional(),
  /** Newest first. */
  audits: z.array(audit),
});
export type Goal = z.infer<typeof goal>;

/** One window's exclusive right to start the session's next turn. */
const claim = z.object({
  id: z.string(),
  pid: z.number(),
  expires: z.number(),
  purpose: z.enum(["draft", "audit", "goal"]),
  draftId: z.string().optional(),
});
export type Claim = z.infer<typeof claim>;

const automation = z.object({
  queue: z.array(queuedDraft),
  /** Why the queue is paused. */
  paused: z.string().optional(),
  goal: goal.optional(),
  claim: claim.optional(),
  /** The message after which a turn was last started, so that no idle is continued twice. */
  continuedAfter: z.string().optional(),
});
export type Automation = z.infer<typeof automation>;

const change = z.discriminatedUnion("type", [
  z.object({ type: z.literal("add"), id: z.string(), draft }),
  z.object({ type: z.literal("edit"), id: z.string(), text: z.string() }),
  z.object({ type: z.literal("move"), id: z.string(), to: z.int().min(0) }),
  z.object({ type: z.enum(["remove", "unpark"]), id: z.string() }),
  z.object({ type: z.enum(["pauseQueue", "resumeQueue", "clearQueue"]) }),
  z.object({ type: z.literal("setGoal"), objective: z.string(), askPolicy }),
  z.object({ type: z.enum(["pauseGoal", "resumeGoal", "clearGoal"]) }),
  /** A turn failed or was interrupted, so nothing continues until the user says so. */
  z.object({ type: z.literal("halt"), reason: z.string() }),
  /** The session was deleted. */
  z.object({ type: z.literal("forget") }),
]);
export type Change = z.infer<typeof change>;

/** `deferred` and `failed` are known not to have reached the session; only `failed` needs the user. */
const delivery = z.object({
  outcome: z.enum(["sent", "deferred", "failed", "unknown"]),
  reason: z.string().optional(),
  /** What was sent, a command perhaps, left the session as it was. */
  isStillIdle: z.boolean().optional(),
});
export type Delivery = z.infer<typeof delivery>;

export const usageSample = z.object({
  time: z.number(),
  /** Percent used, by the quota's name. */
  used: z.record(z.string(), z.number()),
});
export type UsageSample = z.infer<typeof usageSample>;

const nothing = z.object({});
const inProject = z.object({ context: clientContext });
const inSession = inProject.extend({ session: z.string() });
const pid = z.int().positive();
/** `after` is the id of the session's last message. */
const atIdle = inSession.extend({ pid, after: z.string() });
const withClaim = inSession.extend({ claim: z.string() });

export const automationRoutes = {
  automation: { request: inSession, reply: automation },
  changeAutomation: { request: inSession.extend({ change }), reply: nothing },
  /** Says which session a window shows, and so would continue. */
  attend: { request: inProject.extend({ pid, session: z.string().optional() }), reply: nothing },
  /** Grants the next draft to one window. */
  claimDraft: { request: atIdle, reply: z.object({ granted: z.object({ claim: z.string(), draft }).optional() }) },
  /** Grants the goal's next step to one window: a first prompt for the session, or a prompt for the auditor. */
  claimGoal: {
    request: atIdle.extend({ transcript: z.string() }),
    reply: z.object({ granted: z.object({ claim: z.string(), isAudit: z.boolean(), prompt: z.string() }).optional() }),
  },
  /** Takes the auditor's answer. With a prompt in the reply, the claim now covers sending it. */
  judgeGoal: {
    request: withClaim.extend({
      after: z.string(),
      answer: z.union([z.object({ text: z.string() }), z.object({ error: z.string() })]),
    }),
    reply: z.object({ prompt: z.string().optional() }),
  },
  releaseClaim: { request: withClaim.extend({ delivery }), reply: nothing },
  /** Adds the sample, if there is one, and returns the provider's history. */
  usageHistory: {
    request: inProject.extend({ provider: z.enum(["copilot", "codex"]), sample: usageSample.optional() }),
    reply: z.object({ samples: z.array(usageSample) }),
  },
};
