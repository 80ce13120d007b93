// Lets the shim skip the round trip for calls about which there is nothing to decide.
import type { Pass, ToolCall } from "../../protocol/session.ts";
import { TOOL_EVENTS } from "../components/hooks.ts";
import { matchingHooks } from "../hooks/run.ts";
import { builtInTool, toClaudeCall } from "../hooks/tool-names.ts";
import { inputsClearOfPlugins } from "../permissions/plugin-files.ts";
import type { Occasion } from "./occasion.ts";

/** For a call that was let through. Absent when another call of its tool might be judged differently. */
export function passFor(call: ToolCall, occasion: Occasion): Pass | undefined {
  const { session, context, project } = occasion;
  const tool = builtInTool(call.tool, context.host);
  const { name } = toClaudeCall(call, occasion);
  const isJudgedByInput =
    tool?.isPatch ||
    name === "Skill" ||
    name === "Agent" ||
    session.allowedTools.length + session.disallowedTools.length > 0 ||
    TOOL_EVENTS.some((event) => matchingHooks(event, [name], occasion).length > 0);
  const patterns = isJudgedByInput ? undefined : inputsClearOfPlugins(project, name, context);
  if (!patterns) return undefined;
  const fields = Object.entries(patterns).flatMap(([field, pattern]) => {
    const own = tool ? tool.fields[field] : field;
    return own ? [[own, pattern]] : [];
  });
  return { fields: Object.fromEntries(fields), ...project.hookInputs.stamps() };
}
