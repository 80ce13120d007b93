// A session's life, in terms that both hosts share. Tool names and inputs stay the host's own: the daemon maps them.
import { z } from "zod";

export const toolInput = z.record(z.string(), z.unknown());
export type ToolInput = z.infer<typeof toolInput>;

/** Kept by the shim and sent with each event, so that a restart of the daemon loses none of it. */
export const sessionState = z.object({
  id: z.string(),
  /** Differs from `id` in a subagent. */
  rootId: z.string(),
  agent: z.string().optional(),
  /** `provider/model`. */
  model: z.string().optional(),
  promptId: z.string().optional(),
  /** Grows whenever the conversation does, so that an unchanged one is not copied again. */
  revision: z.number(),
  /** Commands and skills invoked in this session family, whose frontmatter hooks are now active. */
  invoked: z.array(z.string()),
  /** Hooks marked `once` that have run. */
  spent: z.array(z.string()),
  /** `allowed-tools` and `disallowed-tools` of what was invoked in this turn. */
  allowedTools: z.array(z.string()),
  disallowedTools: z.array(z.string()),
  /** What SessionStart hooks exported for the shell. */
  shellEnv: z.record(z.string(), z.string()),
  /** Continuations forced by Stop hooks since the last tool call. */
  continuations: z.number(),
  /** A Stop hook has continued this turn. */
  isContinued: z.boolean(),
});
export type SessionState = z.infer<typeof sessionState>;

export const toolCall = z.object({ id: z.string(), tool: z.string(), input: toolInput });
export type ToolCall = z.infer<typeof toolCall>;

export const toolResult = z.object({
  text: z.string(),
  isError: z.boolean(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  /** An MCP tool's content blocks. */
  content: z.array(z.unknown()).optional(),
  durationMs: z.number().optional(),
});
export type ToolResult = z.infer<typeof toolResult>;

export const transcriptMessage = z.object({
  id: z.string(),
  role: z.enum(["user", "assistant"]),
  time: z.number().optional(),
  parts: z.array(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), text: z.string() }),
      toolCall.extend({ type: z.literal("tool"), output: z.string().optional(), isError: z.boolean().optional() }),
    ]),
  ),
});
export type TranscriptMessage = z.infer<typeof transcriptMessage>;

const trigger = z.enum(["auto", "manual"]);

export const sessionEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), source: z.enum(["startup", "resume", "clear"]) }),
  z.object({ type: z.literal("end"), reason: z.enum(["clear", "other"]) }),
  /** `command` is set when the host itself recognised one. */
  z.object({
    type: z.literal("prompt"),
    text: z.string(),
    command: z.object({ name: z.string(), arguments: z.string() }).optional(),
  }),
  z.object({ type: z.literal("subagentStart") }),
  /** `isUnattended`: the host will reject a permission request before any hook could answer it. */
  z.object({ type: z.literal("beforeTool"), call: toolCall, isUnattended: z.boolean().optional() }),
  z.object({ type: z.literal("afterTool"), call: toolCall, result: toolResult }),
  /** The host is about to ask the user. `isSettled`: PermissionRequest hooks have run for this call already. */
  z.object({
    type: z.literal("permission"),
    call: toolCall,
    permission: z.string(),
    isSettled: z.boolean(),
    isHookAsk: z.boolean(),
  }),
  /** A call that must be asked about, where the host's own prompt cannot be raised. */
  z.object({ type: z.literal("confirm"), call: toolCall, reason: z.string() }),
  z.object({ type: z.literal("stop"), lastText: z.string() }),
  /** The turn ended early: by an error, or without one by an interruption. */
  z.object({
    type: z.literal("abort"),
    error: z.object({ message: z.string(), status: z.number().optional() }).optional(),
  }),
  /** The session has waited a minute for the user. */
  z.object({ type: z.literal("idle") }),
  z.object({ type: z.literal("beforeCompact"), trigger }),
  z.object({ type: z.literal("afterCompact"), trigger, summary: z.string() }),
]);
export type SessionEvent = z.infer<typeof sessionEvent>;
export type EventOf<Type extends SessionEvent["type"]> = Extract<SessionEvent, { type: Type }>;

/** A command or skill, expanded for one invocation. */
export const expansion = z.object({
  /** The qualified name. */
  name: z.string(),
  text: z.string(),
  model: z.string().optional(),
  /** The agent that runs the text in a session of its own. */
  fork: z.string().optional(),
});
export type Expansion = z.infer<typeof expansion>;

const stamps = z.array(z.tuple([z.string(), z.number().nullable()]));

/**
 * Says that other calls of a tool need not be asked about, as long as the files with these stamps are unchanged and
 * the session's agent and lists are too. It lapses at the next prompt, and when the daemon announces a change.
 */
export const pass = z.object({
  /** A regular expression for each field of the input that matters. A missing field counts as empty. */
  fields: z.record(z.string(), z.string()),
  versions: stamps,
  identities: stamps,
});
export type Pass = z.infer<typeof pass>;

/** What the host must do about an event. Nothing set means carry on. */
export const outcome = z.object({
  /** Refuses the prompt, call or compaction; on `stop`, continues the turn with this text. */
  block: z.string().optional(),
  /** Ends the turn before its next model request. */
  halt: z.string().optional(),
  /** The call must not run unasked, for this reason. */
  ask: z.string().optional(),
  /** Permissions whose request for this call is answered without the user. */
  approve: z.array(z.string()).optional(),
  /** No hook or skill follows this call, so its result need not be reported. */
  isFinal: z.boolean().optional(),
  pass: pass.optional(),
  /** PermissionRequest hooks have run for this call. */
  isSettled: z.boolean().optional(),
  input: toolInput.optional(),
  /** The call loads this skill of a plugin's, which the host may not hold. */
  skill: z.string().optional(),
  output: z.string().optional(),
  /** Text for the model. */
  context: z.array(z.string()).optional(),
  expansion: expansion.optional(),
  /** Additions to the session's state. */
  state: sessionState
    .pick({ invoked: true, spent: true, allowedTools: true, disallowedTools: true, shellEnv: true })
    .partial()
    .optional(),
  /** The index's current revision, so that the shim can tell when its own is old. */
  revision: z.string().optional(),
  /** The queue or a goal owns the turn after this compaction. */
  holdContinuation: z.boolean().optional(),
});
export type Outcome = z.infer<typeof outcome>;
