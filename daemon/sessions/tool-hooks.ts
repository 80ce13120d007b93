// A host's tool call as Claude's hooks meet it.
import type { ToolCall } from "../../protocol/session.ts";
import type { TOOL_EVENTS } from "../components/hooks.ts";
import { pathVariables, substitute } from "../expansion/variables.ts";
import type { JsonObject } from "../files/json.ts";
import { matches } from "../hooks/matcher.ts";
import { parsePatch, patchTargets, type Target } from "../hooks/patch.ts";
import type { Match } from "../hooks/run.ts";
import { type ActiveHook, hooksInForce } from "../hooks/selection.ts";
import { builtInTool, type ClaudeCall, toClaudeCall } from "../hooks/tool-names.ts";
import { touches } from "../permissions/claude-rules.ts";
import type { Delegation } from "./delegation.ts";
import type { Occasion } from "./occasion.ts";

type ToolEvent = (typeof TOOL_EVENTS)[number];

export function isPatch({ tool }: ToolCall, { context }: Occasion): boolean {
  return builtInTool(tool, context.host)?.isPatch === true;
}

/** One for most calls, one for each file of a patch, and none for a patch that cannot be read. */
export function targetsOf({ call, callee }: Delegation, occasion: Occasion): Target[] {
  if (isPatch(call, occasion))
    return patchTargets(parsePatch(String(call.input.patchText)) ?? [], occasion.project.directory);
  const claude = toClaudeCall(call, occasion);
  if (!callee) return [[claude]];
  const input = { ...claude.input, [claude.name === "Skill" ? "skill" : "subagent_type"]: callee.qualified };
  return [[{ ...claude, input, spellings: callee.forms }]];
}

function meets({ hook, owner }: ActiveHook, call: ClaudeCall, occasion: Occasion): boolean {
  if (!matches(hook.matcher, call.name)) return false;
  return (
    !hook.condition ||
    touches([substitute(hook.condition, pathVariables(owner, occasion.project))], call, occasion.places)
  );
}

/** `extra` is worked out only for a call that some hook meets. */
export function matchTargets(
  event: ToolEvent,
  callId: string,
  targets: Target[],
  occasion: Occasion,
  extra: (call: ClaudeCall) => JsonObject = () => ({}),
): Match[] {
  const hooks = hooksInForce(occasion.project, occasion.session, event);
  const fieldsByCall = new Map<ClaudeCall, JsonObject>();
  return targets.flatMap((target, position) =>
    hooks.flatMap((active) => {
      const call = target.find((candidate) => meets(active, candidate, occasion));
      if (!call) return [];
      const fields = fieldsByCall.get(call) ?? {
        tool_name: call.name,
        tool_input: call.input,
        ...extra(call),
        tool_use_id: position === 0 ? callId : `${callId}-${position}`,
        mcp_server: call.server,
      };
      fieldsByCall.set(call, fields);
      return [{ active, fields, cwd: call.cwd }];
    }),
  );
}
