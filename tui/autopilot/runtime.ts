// Runs the goal of the session on screen. The daemon writes the prompts and judges the auditor's answer.

import { createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import type { Automation, Goal } from "../../protocol/automation.ts";
import { messageOf } from "../../protocol/text.ts";
import { plural } from "../../protocol/words.ts";
import type { FeatureContext } from "../feature.ts";
import { createDriver, type Idle } from "../shared/driver.ts";
import { answerDeadline, parseModel } from "../shared/model-setting.ts";

export interface GoalRuntime {
  goal(): Goal | undefined;
  /** What is wrong with the auditor's model setting. */
  problem(): string | undefined;
  /** What an active goal is doing or waiting for. */
  gate(): string;
}

/** Answers the requests of this exact session, as far as the goal's policy allows. */
function answerAsks({ host, daemon, approver }: FeatureContext, policy: () => Goal["askPolicy"]): void {
  createEffect(() => {
    const session = host.session();
    if (!session || policy() === "manual" || !daemon.isConnected()) return;
    for (const ask of host.sessions.asks(session)) {
      approver.approve(ask, () => policy() !== "manual" && host.session() === session);
      // If this fails, the question is either gone or still on screen.
      if (ask.kind === "question" && ask.permission === "question" && policy() === "aggressive") {
        host.sessions.rejectQuestion(ask).catch(() => {});
      }
    }
  });
}

export function createGoalRuntime(context: FeatureContext): GoalRuntime {
  const { host, daemon, automations, settings } = context;
  const goal = (): Goal | undefined => automations.current()?.goal;
  const auditor = createMemo(() => parseModel("autopilot", settings().autopilot.settings.model));
  const isRunnable = createMemo(() => goal()?.state === "active" && "model" in auditor());
  const [isCooling, setCooling] = createSignal(false);
  let audit = new AbortController();

  createEffect(() => {
    const wait = (goal()?.notBefore ?? 0) - Date.now();
    if (!setCooling(wait > 0)) return;
    // A timer may fire a little early, and the daemon would then refuse.
    const timer = setTimeout(setCooling, wait + 20, false);
    onCleanup(() => clearTimeout(timer));
  });

  async function runAudit({ session, request }: Idle, claim: string, prompt: string): Promise<string | undefined> {
    const setting = auditor();
    audit = new AbortController();
    const asked =
      "model" in setting
        ? host.sessions.askModel(session, setting.model, prompt, answerDeadline(audit.signal))
        : Promise.reject(setting.problem);
    const answer = await asked.then(
      (text) => ({ text }),
      (error) => ({ error: messageOf(error) }),
    );
    if (!audit.signal.aborted)
      return (await daemon.call("judgeGoal", { session, claim, after: request.after, answer })).prompt;
    await daemon.query("releaseClaim", { session, claim, delivery: { outcome: "deferred" } });
    return undefined;
  }

  const isDue = ({ queue }: Automation): boolean => isRunnable() && queue.length === 0 && !isCooling();
  const waitingFor = createDriver(context, {
    isDue,
    async run(idle) {
      const { granted } = await daemon.call("claimGoal", { ...idle.request, transcript: idle.transcript });
      if (!granted) return;
      const text = granted.isAudit ? await runAudit(idle, granted.claim, granted.prompt) : granted.prompt;
      if (text) await idle.deliver(granted.claim, [{ type: "text", text }]);
    },
  });

  // An audit is about one moment of one goal. Once either has passed, its answer is of no use.
  const subject = createMemo(() => {
    const session = host.session();
    return session && isRunnable() && !host.sessions.isBusy(session) && `${session} ${goal()?.activeSince}`;
  });
  createEffect(on(subject, () => audit.abort(), { defer: true }));
  onCleanup(() => audit.abort());

  answerAsks(
    context,
    createMemo(() => (isRunnable() && goal()?.askPolicy) || "manual"),
  );

  return {
    goal,
    problem: () => (auditor() as { problem?: string }).problem,
    gate() {
      const { queue = [], claim } = automations.current() ?? {};
      if (!isRunnable()) return "Waiting for a model";
      if (queue.length > 0) return `Waiting for ${plural(queue.length, "queued draft")}`;
      if (claim) return claim.purpose === "audit" ? "Auditing" : "Sending";
      if (waitingFor()) return `Waiting for ${waitingFor()}`;
      return isCooling() ? "Cooling down" : "Ready";
    },
  };
}
