// What follows a call: a skill's real text, and the PostToolUse hooks.
import type { EventOf } from "../../protocol/session.ts";
import { UserError } from "../errors.ts";
import { invoke } from "../expansion/expand.ts";
import { Inputs } from "../files/inputs.ts";
import { stringOr } from "../files/json.ts";
import { labelled } from "../hooks/context.ts";
import type { Target } from "../hooks/patch.ts";
import { runMatches } from "../hooks/run.ts";
import type { ClaudeCall } from "../hooks/tool-names.ts";
import { errorOf, exitCodeOf, textOfResponse, toolResponse } from "../hooks/tool-response.ts";
import type { NamedPrompt } from "../index/names.ts";
import { resolveDelegation } from "./delegation.ts";
import type { Occasion } from "./occasion.ts";
import { Recent } from "./recent.ts";
import { matchTargets, targetsOf } from "./tool-hooks.ts";

/** Files as they were before a call, by call and path. No host reports that, and Claude's hooks are told. */
const originals = new Recent<Map<unknown, string | undefined>>(16);

const keyOf = (callId: string, { session }: Occasion): string => `${session.id}\0${callId}`;

export function rememberOriginals(callId: string, targets: Target[], occasion: Occasion): void {
  const changes = targets.filter(([{ permission }]) => permission === "edit");
  if (changes.length === 0 || matchTargets("PostToolUse", callId, changes, occasion).length === 0) return;
  const texts = changes.map(([{ input }]) => [input.file_path, new Inputs().text(String(input.file_path))] as const);
  originals.set(keyOf(callId, occasion), new Map(texts));
}

async function loadSkill(prompt: NamedPrompt, args: unknown, occasion: Occasion): Promise<void> {
  const { outcome } = occasion;
  try {
    outcome.expansion = await invoke(prompt, stringOr(args) ?? "", "model", occasion);
    outcome.output = `<skill_content name="${prompt.qualified}">\n${outcome.expansion.text}\n</skill_content>`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    outcome.output = `${prompt.qualified} did not load. ${error.message}`;
  }
}

export async function onAfterTool({ call, result }: EventOf<"afterTool">, occasion: Occasion): Promise<void> {
  const delegation = resolveDelegation(call, occasion);
  const targets = targetsOf(delegation, occasion);
  const first = targets[0]?.[0];
  if (!first) return;
  if (delegation.prompt && !result.isError) await loadSkill(delegation.prompt, call.input.args, occasion);

  const before = originals.take(keyOf(call.id, occasion));
  const hasFailed = result.isError || exitCodeOf(first, result) !== 0;
  const event = hasFailed ? "PostToolUseFailure" : "PostToolUse";
  const fields = (one: ClaudeCall): Record<string, unknown> => ({
    ...(hasFailed
      ? { error: errorOf(one, result), is_interrupt: false }
      : { tool_response: toolResponse(one, result, before?.get(one.input.file_path) ?? null) }),
    duration_ms: result.durationMs,
  });
  const verdict = await runMatches(event, matchTargets(event, call.id, targets, occasion, fields), occasion);
  occasion.addContext(labelled(`${event}:${first.name} hook blocking error`, verdict.blocks, occasion));
  occasion.addContext(labelled(`${event}:${first.name} hook additional context`, verdict.context, occasion));
  occasion.outcome.halt = verdict.halts[0];
  if (verdict.updatedOutput !== undefined && !hasFailed) {
    occasion.outcome.output = textOfResponse(first, verdict.updatedOutput) ?? occasion.outcome.output;
  }
}
