// Reads what hooks said, by Claude's rules, and merges it. Never runs or reads anything.
import type { ToolInput } from "../../protocol/session.ts";
import type { Hook } from "../components/model.ts";
import { isObject, type JsonObject, objectOr, stringOr } from "../files/json.ts";
import type { ProcessResult } from "./process.ts";

export interface Verdict {
  /** Reasons to block. */
  blocks: string[];
  asks: string[];
  /** The calls that were allowed, by `tool_use_id`. A patch is several, and needs all of them. */
  allowed: string[];
  /** Reasons to end the turn. */
  halts: string[];
  context: string[];
  /** Standard output that is not JSON. */
  plain: string[];
  /** For the user. */
  messages: string[];
  updatedInput?: ToolInput;
  updatedOutput?: unknown;
  /** What went wrong with hooks, without blocking. */
  failures: string[];
}

export function emptyVerdict(): Verdict {
  return { blocks: [], asks: [], allowed: [], halts: [], context: [], plain: [], messages: [], failures: [] };
}

/** Output is JSON only when it is one object and nothing else. */
function parseOutput(stdout: string): JsonObject | undefined {
  if (!stdout.startsWith("{")) return undefined;
  try {
    return objectOr(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

const present = (value: unknown): string[] => (stringOr(value)?.trim() ? [value as string] : []);

function readJsonOutput(json: JsonObject, event: string, name: string, callId: string): Verdict {
  const named = objectOr(json.hookSpecificOutput);
  const specific = named.hookEventName === event ? named : {};
  const request = event === "PermissionRequest" ? objectOr(specific.decision) : {};
  const legacy = json.decision === "block" ? "deny" : json.decision === "approve" ? "allow" : undefined;
  const decision = (event === "PreToolUse" ? specific.permissionDecision : request.behavior) ?? legacy;
  // Some guards give their reason only to the user. The model is better off for knowing it too.
  const reasons = [specific.permissionDecisionReason, request.message, json.reason, json.systemMessage].flatMap(
    present,
  );
  const updatedInput = specific.updatedInput ?? request.updatedInput;
  const isHalt = json.continue === false || request.interrupt === true;
  return {
    ...emptyVerdict(),
    blocks: decision === "deny" || legacy === "deny" ? [reasons[0] ?? `Blocked by the hook ${name}.`] : [],
    // OpenCode cannot put a call off, and running it is not what the hook meant.
    asks: decision === "ask" || decision === "defer" ? [reasons[0] ?? `The hook ${name} asks for your approval.`] : [],
    allowed: decision === "allow" ? [callId] : [],
    halts: isHalt ? [present(json.stopReason)[0] ?? `Stopped by the hook ${name}.`] : [],
    context: present(specific.additionalContext),
    messages: present(json.systemMessage),
    updatedInput: isObject(updatedInput) ? updatedInput : undefined,
    updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
    failures:
      json.hookSpecificOutput && specific !== named ? [`left "hookEventName": "${event}" out of its output`] : [],
  };
}

export function readVerdict(result: ProcessResult, hook: Hook, name: string, callId = ""): Verdict {
  const { event } = hook;
  const stdout = result.stdout.trim();
  const stderr = result.stderr.trim();
  const json = parseOutput(stdout);
  const verdict = json ? readJsonOutput(json, event, name, callId) : emptyVerdict();
  if (result.code === 0) return json || hook.action.type === "http" ? verdict : { ...verdict, plain: present(stdout) };
  if (result.code === 2) {
    const isIgnored = event === "PermissionRequest" || verdict.blocks.length > 0;
    return isIgnored ? verdict : { ...verdict, blocks: [stderr || `Blocked by the hook ${name}.`] };
  }
  if (json) return verdict;
  const failure =
    result.failure ?? `exited with ${result.code}${stderr && `: ${stderr.split("\n").at(-1)?.slice(0, 300)}`}`;
  const blocks = event === "PreToolUse" && (result.isTimedOut || hook.blocksOnFailure);
  return blocks
    ? { ...verdict, blocks: [`Blocked: the hook ${name} ${failure}.`] }
    : { ...verdict, failures: [failure] };
}

/** In the hooks' fixed order, so the result does not depend on which finished first. */
export function mergeVerdicts(verdicts: Verdict[]): Verdict {
  const all = (key: Exclude<keyof Verdict, "updatedInput" | "updatedOutput">): string[] => [
    ...new Set(verdicts.flatMap((verdict) => verdict[key])),
  ];
  const blocks = all("blocks");
  const asks = blocks.length > 0 ? [] : all("asks");
  return {
    blocks,
    asks,
    allowed: blocks.length + asks.length === 0 ? all("allowed") : [],
    halts: all("halts"),
    context: all("context"),
    plain: all("plain"),
    messages: all("messages"),
    failures: all("failures"),
    updatedInput: verdicts.findLast(({ updatedInput }) => updatedInput)?.updatedInput,
    updatedOutput: verdicts.findLast(({ updatedOutput }) => updatedOutput !== undefined)?.updatedOutput,
  };
}
