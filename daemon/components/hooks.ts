// Hook definitions, from a hooks file, a manifest, settings or a skill's frontmatter.
import { z } from "zod";
import type { Inputs } from "../files/inputs.ts";
import { isObject, listOf, objectOr, readJsonOrLastGood } from "../files/json.ts";
import { listedNames, matcherProblem } from "../hooks/matcher.ts";
import { describeIssue } from "./issues.ts";
import type { Hook } from "./model.ts";
import { nearMiss } from "./near-miss.ts";

export const TOOL_EVENTS = ["PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"] as const;

export const HOOK_EVENTS = [
  ...TOOL_EVENTS,
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "PreCompact",
  "PostCompact",
  "Notification",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

const action = z.discriminatedUnion("type", [
  z.object({ type: z.literal("command"), command: z.string().min(1), args: z.array(z.string()).optional() }),
  z.object({
    type: z.literal("http"),
    url: z.url({ protocol: /^https?$/ }),
    headers: z.record(z.string(), z.string()).optional(),
    allowedEnvVars: z.array(z.string()).optional(),
  }),
  z.object({
    type: z.enum(["prompt", "agent"]),
    prompt: z.string().min(1),
    model: z.string().optional(),
    continueOnBlock: z.boolean().optional(),
  }),
]);

/** A wrong setting falls back to its default: losing a guard over it would be worse. */
const settings = z.object({
  if: z.string().optional().catch(undefined),
  timeout: z.coerce.number().positive().optional().catch(undefined),
  async: z.boolean().catch(false),
  asyncRewake: z.boolean().catch(false),
  rewakeMessage: z.string().optional().catch(undefined),
  once: z.boolean().catch(false),
  onFailure: z.unknown().optional(),
  statusMessage: z.string().optional().catch(undefined),
});

type Place = Pick<Hook, "name" | "file" | "event" | "matcher">;

function toHook(inputs: Inputs, raw: unknown, place: Place): Hook | string {
  if (objectOr(raw).type === "mcp_tool") return "OpenCode lets no plugin call an MCP tool";
  const parsed = action.safeParse(raw);
  if (!parsed.success) return describeIssue(parsed.error);
  const fields = settings.parse(raw);
  for (const [key, value] of Object.entries(fields)) {
    const given = objectOr(raw)[key];
    if (given !== undefined && String(given) !== String(value))
      inputs.warn(place.file, `Hook ${place.name} has a "${key}" of the wrong type, which is ignored.`);
  }
  const { data } = parsed;
  if (data.type === "command" && !data.args && data.command.includes("${user_config.")) {
    return "a shell command cannot hold ${user_config.…}; use args, or the CLAUDE_PLUGIN_OPTION_ variable";
  }
  if (fields.if && !TOOL_EVENTS.includes(place.event as never)) return '"if" matches only on tool events';
  return (
    matcherProblem(place.matcher) ?? {
      ...place,
      action: data,
      condition: fields.if,
      timeoutSeconds: fields.timeout,
      isAsync: fields.async || fields.asyncRewake,
      wakes: fields.asyncRewake,
      wakeMessage: fields.rewakeMessage,
      isOnce: fields.once,
      blocksOnFailure: fields.onFailure === "block",
      statusMessage: fields.statusMessage,
    }
  );
}

/** `events` maps each event to its matcher groups. A bad hook costs that hook alone. */
export function parseHooks(inputs: Inputs, file: string, events: unknown): Hook[] {
  if (events === undefined || events === null) return [];
  if (!isObject(events)) return inputs.error(file, '"hooks" must map event names to lists.') ?? [];
  return Object.entries(events).flatMap(([event, groups]) => {
    if (!HOOK_EVENTS.includes(event as HookEvent)) {
      return inputs.warn(file, `Its ${event} hooks never run: OpenCode has no such event.`) ?? [];
    }
    let count = 0;
    return listOf(groups).flatMap((group) => {
      const { matcher, hooks } = objectOr(group);
      if (!Array.isArray(hooks) || typeof (matcher ?? "") !== "string") {
        return inputs.error(file, `A ${event} entry is skipped: it needs a "hooks" list, and text as "matcher".`) ?? [];
      }
      const mistake = TOOL_EVENTS.includes(event as never) && nearMiss(listedNames(String(matcher)));
      if (mistake) inputs.warn(file, `In a ${event} matcher, ${mistake}`);
      return hooks.flatMap((raw) => {
        const name = `${event}:${++count}`;
        const hook = toHook(inputs, raw, { name, file, event, matcher: (matcher as string | undefined) ?? "" });
        return typeof hook === "string" ? (inputs.warn(file, `Hook ${name} never runs: ${hook}.`) ?? []) : [hook];
      });
    });
  });
}

export function readHooksFile(inputs: Inputs, file: string): Hook[] {
  const json = readJsonOrLastGood(inputs, file);
  if (json?.modules) inputs.warn(file, "Its JavaScript hook modules never run: they work only inside Claude Code.");
  else if (json && !json.hooks) inputs.error(file, 'Has no "hooks" key around its events, so none of them loads.');
  return parseHooks(inputs, file, json?.hooks);
}

/** Numbers hooks from several files as one list. `once` holds only in a skill's frontmatter. */
export function asPluginHooks(hooks: Hook[]): Hook[] {
  const counts = new Map<string, number>();
  return hooks.map((hook) => {
    const number = (counts.get(hook.event) ?? 0) + 1;
    counts.set(hook.event, number);
    return { ...hook, name: `${hook.event}:${number}`, isOnce: false };
  });
}
