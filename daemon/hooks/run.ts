// Runs the hooks that match one event, all at once, and merges what they say.
import type { HookRun } from "../../protocol/status.ts";
import type { HookEvent } from "../components/hooks.ts";
import { type JsonObject, stringOr } from "../files/json.ts";
import { log } from "../log.ts";
import type { Occasion } from "../sessions/occasion.ts";
import { labelled } from "./context.ts";
import { type HookJob, hookDepth, runHandler } from "./handlers.ts";
import { matches } from "./matcher.ts";
import type { ProcessResult } from "./process.ts";
import { recordRun } from "./run-history.ts";
import { type ActiveHook, hooksInForce } from "./selection.ts";
import { transcriptPath, updateTranscript } from "./transcript.ts";
import { emptyVerdict, mergeVerdicts, readVerdict, type Verdict } from "./verdict.ts";

export interface Match {
  active: ActiveHook;
  /** The event's own part of the payload. Hooks that share the object share its serialisation. */
  fields: JsonObject;
  cwd?: string;
}

const ASYNC_TIMEOUT_SECONDS = 600;
const MAX_TIMER_MS = 2 ** 31 - 1;
const SLOW_MS = 2000;
/** A hook may start OpenCode, and that one's hooks may too. There it ends. */
const MAX_DEPTH = 2;
/** The same bound for 2.x's background service, where a nested run does not inherit the hook's environment. */
const MAX_SESSIONS_PER_HOOK = 16;
const GUARD_EVENTS = ["PreToolUse", "UserPromptSubmit", "UserPromptExpansion"];

/** The sessions in which each hook is running. */
const running = new Map<string, string[]>();

function commonFields(event: HookEvent, cwd: string, occasion: Occasion): JsonObject {
  const { id, rootId, promptId, agent, model } = occasion.session;
  return {
    session_id: rootId,
    transcript_path: transcriptPath(occasion, rootId),
    cwd,
    prompt_id: promptId,
    permission_mode: agent === "plan" ? "plan" : "default",
    ...(id === rootId ? {} : { agent_id: id, agent_type: occasion.agentType() }),
    model: model?.slice(model.indexOf("/") + 1),
    hook_event_name: event,
  };
}

function outcomeOf(result: ProcessResult, verdict: Verdict, job: HookJob): HookRun["outcome"] {
  if (result.isTimedOut) return "timeout";
  if (job.signal?.aborted) return "aborted";
  if (verdict.blocks.length > 0) return "blocked";
  if (verdict.asks.length > 0) return "asked";
  return verdict.failures.length > 0 ? "failed" : "ok";
}

/** Past the limit a hook does not run. What it guards is blocked, never let through. */
function refuseRecursion({ name, hook }: ActiveHook, occasion: Occasion): Verdict {
  const text = `The hook ${name} did not run: hooks have started OpenCode inside itself too many times.`;
  if (GUARD_EVENTS.includes(hook.event) && !hook.isAsync) return { ...emptyVerdict(), blocks: [text] };
  occasion.notify("warning", text);
  return emptyVerdict();
}

async function runJob(job: HookJob, occasion: Occasion): Promise<{ verdict: Verdict; result?: ProcessResult }> {
  const { owner, hook, name } = job.active;
  const key = `${occasion.project.directory}\0${name}`;
  const sessions = running.get(key) ?? [];
  if (hookDepth(occasion) >= MAX_DEPTH || new Set(sessions).size >= MAX_SESSIONS_PER_HOOK) {
    return { verdict: refuseRecursion(job.active, occasion) };
  }
  running.set(key, sessions);
  sessions.push(occasion.session.rootId);
  const sayItIsSlow = (): void =>
    occasion.notify("info", `Waiting for the hook ${name}. ${hook.statusMessage ?? ""}`.trim());
  const slow = hook.isAsync ? undefined : setTimeout(sayItIsSlow, SLOW_MS);
  const time = Date.now();
  const result = await runHandler(job, occasion).catch(
    (error: { code?: string }): ProcessResult => ({
      stdout: "",
      stderr: "",
      failure: `could not run (${error.code ?? "bad definition"})`,
    }),
  );
  clearTimeout(slow);
  sessions.splice(sessions.indexOf(occasion.session.rootId), 1);
  if (sessions.length === 0) running.delete(key);

  const verdict = readVerdict(result, hook, name, job.callId);
  const outcome = outcomeOf(result, verdict, job);
  recordRun(occasion.project.directory, owner.id, {
    time,
    hook: name,
    event: hook.event,
    durationMs: Date.now() - time,
    outcome,
  });
  if (outcome === "failed" || outcome === "timeout")
    log.warn({ hook: name, outcome, code: result.code }, "A hook failed.");
  if (outcome !== "aborted")
    for (const failure of verdict.failures) occasion.warnOnce(name, `The hook ${name} ${failure}`);
  for (const message of verdict.messages) occasion.notify("info", message);
  return { verdict, result };
}

/** Its decisions count for nothing. Its context joins the conversation later, and exit 2 can wake the model. */
async function runInBackground(job: HookJob, occasion: Occasion): Promise<void> {
  const { hook } = job.active;
  const { verdict, result } = await runJob(job, occasion);
  const wake = hook.wakes && result?.code === 2;
  const context = [
    ...labelled(`${hook.event} hook additional context`, verdict.context, occasion),
    ...(wake
      ? labelled(
          hook.wakeMessage ?? `${hook.event} hook feedback`,
          [result.stderr.trim() || result.stdout.trim()],
          occasion,
        )
      : []),
  ];
  if (context.length > 0) occasion.exchange.push({ type: "late", context, wake });
}

export async function runMatches(event: HookEvent, all: Match[], occasion: Occasion): Promise<Verdict> {
  // Identical handlers run once for each plugin.
  const identity = ({ active: { owner, hook } }: Match): string =>
    JSON.stringify([owner.id, hook.action, hook.condition]);
  const identities = all.map(identity);
  const unique = all.filter(
    (match, at) =>
      !all.some(
        (other, before) => before < at && other.fields === match.fields && identities[before] === identities[at],
      ),
  );
  if (unique.length === 0) return emptyVerdict();
  const { exchange, project } = occasion;
  exchange.commit();
  await updateTranscript(occasion);

  const payloads = new Map<JsonObject, string>();
  const waited = unique.flatMap(({ active, fields, cwd = project.directory }) => {
    const { hook, name } = active;
    const payload = payloads.get(fields) ?? JSON.stringify({ ...commonFields(event, cwd, occasion), ...fields });
    payloads.set(fields, payload);
    if (hook.isOnce) occasion.remember("spent", [name]);
    const seconds = hook.timeoutSeconds ?? (hook.isAsync ? ASYNC_TIMEOUT_SECONDS : project.config.hooks.timeout);
    const job = {
      active,
      payload,
      callId: stringOr(fields.tool_use_id),
      cwd,
      timeoutMs: Math.min(Math.ceil(seconds * 1000), MAX_TIMER_MS),
    };
    if (!hook.isAsync) return runJob({ ...job, signal: occasion.signal }, occasion);
    exchange.hold(runInBackground(job, occasion));
    return [];
  });
  return mergeVerdicts((await Promise.all(waited)).map(({ verdict }) => verdict));
}

/** `subjects` are what the event's matchers test: any one may match. With none, every hook does. */
export function matchingHooks(event: HookEvent, subjects: string[], { project, session }: Occasion): ActiveHook[] {
  return hooksInForce(project, session, event).filter(
    ({ hook }) => subjects.length === 0 || subjects.some((subject) => matches(hook.matcher, subject)),
  );
}

export function runEvent(
  event: HookEvent,
  subjects: string[],
  fields: JsonObject,
  occasion: Occasion,
): Promise<Verdict> {
  const found = matchingHooks(event, subjects, occasion).map((active) => ({ active, fields }));
  return runMatches(event, found, occasion);
}
