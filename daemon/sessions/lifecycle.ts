// The starts and ends of sessions, subagents, turns and compactions.

import { setTimeout as sleep } from "node:timers/promises";
import type { EventOf } from "../../protocol/session.ts";
import { ownsNextTurn } from "../automation/handlers.ts";
import { bounded, labelled } from "../hooks/context.ts";
import { collectExports } from "../hooks/env-file.ts";
import { matchingHooks, runEvent } from "../hooks/run.ts";
import { transcriptPath } from "../hooks/transcript.ts";
import { noticesOf } from "../index/notices.ts";
import { watchersOf } from "../server/watchers.ts";
import type { Occasion } from "./occasion.ts";
import { preloadSkills } from "./prompt.ts";
import { markStopping } from "./verdicts.ts";

/** As long as Claude Code waits. The hooks then finish in the daemon, without holding up the host's exit. */
const SESSION_END_WAIT_MS = 1500;
const DEFAULT_CONTINUATION_CAP = 8;

export async function onEnd({ reason }: EventOf<"end">, occasion: Occasion): Promise<void> {
  occasion.signal = undefined;
  const finished = runEvent("SessionEnd", [reason], { reason }, occasion);
  occasion.exchange.hold(finished);
  await Promise.race([finished, sleep(SESSION_END_WAIT_MS, undefined, { ref: false })]);
}

async function startSession(source: string, occasion: Occasion): Promise<void> {
  const verdict = await runEvent("SessionStart", [source], { source }, occasion);
  occasion.addContext(
    labelled("SessionStart hook additional context", [...verdict.plain, ...verdict.context], occasion),
  );
  for (const text of verdict.blocks) occasion.notify("warning", text);
  const shellEnv = await collectExports(occasion, matchingHooks("SessionStart", [source], occasion));
  occasion.outcome.state = { ...occasion.outcome.state, shellEnv };
}

export async function onStart({ source }: EventOf<"start">, occasion: Occasion): Promise<void> {
  const { context, project, exchange } = occasion;
  // A TUI got these when it connected.
  const hasTui = watchersOf(context.directory, "tui").length > 0;
  for (const notice of hasTui ? [] : noticesOf(project)) exchange.push({ type: "notice", ...notice });
  await startSession(source, occasion);
}

export async function onSubagentStart(_event: EventOf<"subagentStart">, occasion: Occasion): Promise<void> {
  const verdict = await runEvent("SubagentStart", [occasion.agentType()], {}, occasion);
  await preloadSkills(occasion);
  occasion.addContext(labelled("SubagentStart hook additional context", verdict.context, occasion));
}

async function runStopHooks(lastText: string, occasion: Occasion): Promise<boolean> {
  const { session, context, outcome } = occasion;
  const fields = {
    stop_hook_active: session.isContinued,
    last_assistant_message: lastText,
    background_tasks: [],
    session_crons: [],
  };
  const event = session.id === session.rootId ? "Stop" : "SubagentStop";
  const verdict =
    event === "Stop"
      ? await runEvent(event, [], fields, occasion)
      : await runEvent(
          event,
          [occasion.agentType()],
          { ...fields, agent_transcript_path: transcriptPath(occasion, session.id) },
          occasion,
        );
  for (const text of verdict.halts) occasion.notify("info", text);
  const feedback = [
    ...verdict.blocks.map((reason) => `Stop hook feedback:\n${bounded(reason, occasion)}`),
    ...labelled(`${event} hook additional context`, verdict.context, occasion),
  ];
  if (feedback.length === 0 || verdict.halts.length > 0) return true;
  const cap = Number(context.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? Number.NaN);
  const limit = Number.isNaN(cap) ? DEFAULT_CONTINUATION_CAP : cap || Number.POSITIVE_INFINITY;
  if (session.continuations < limit) outcome.block = feedback.join("\n\n");
  else occasion.notify("warning", `${event} hooks continued this turn ${limit} times in a row, so it ends here.`);
  // The continuation's own text is hidden in the session, so the user would not know why it goes on.
  if (outcome.block && verdict.messages.length === 0) occasion.notify("info", `A ${event} hook continues the turn.`);
  return !outcome.block;
}

export async function onStop({ lastText }: EventOf<"stop">, occasion: Occasion): Promise<void> {
  const isFree = runStopHooks(lastText, occasion);
  markStopping(occasion.session.id, isFree);
  await isFree;
}

function failureKind(status: number | undefined): string {
  const kinds: Record<number, string> = {
    401: "authentication_failed",
    402: "billing_error",
    403: "authentication_failed",
    429: "rate_limit",
  };
  return kinds[status ?? 0] ?? ((status ?? 0) >= 500 ? "server_error" : "unknown");
}

export async function onAbort({ error }: EventOf<"abort">, occasion: Occasion): Promise<void> {
  const { id, rootId } = occasion.session;
  markStopping(id, Promise.resolve(true));
  if (!error || id !== rootId) return;
  const kind = failureKind(error.status);
  await runEvent(
    "StopFailure",
    [kind],
    { error: kind, last_assistant_message: `API Error: ${error.message}` },
    occasion,
  );
}

export async function onIdle(_event: EventOf<"idle">, occasion: Occasion): Promise<void> {
  const fields = { message: "Claude is waiting for your input", notification_type: "idle_prompt" };
  await runEvent("Notification", [fields.notification_type], fields, occasion);
}

export async function onBeforeCompact({ trigger }: EventOf<"beforeCompact">, occasion: Occasion): Promise<void> {
  const verdict = await runEvent("PreCompact", [trigger], { trigger, custom_instructions: null }, occasion);
  if (verdict.blocks.length > 0) occasion.outcome.block = `A hook blocked the compaction: ${verdict.blocks.join("\n")}`;
  occasion.addContext(verdict.plain.map((text) => bounded(text, occasion)));
}

export async function onAfterCompact({ trigger, summary }: EventOf<"afterCompact">, occasion: Occasion): Promise<void> {
  const { context, session, outcome } = occasion;
  if (session.id === session.rootId) await startSession("compact", occasion);
  const verdict = await runEvent("PostCompact", [trigger], { trigger, compact_summary: summary }, occasion);
  for (const text of verdict.plain) occasion.notify("info", text);
  if (trigger === "auto") outcome.holdContinuation = ownsNextTurn(context.env, session.id);
}
