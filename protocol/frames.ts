// A reply is a stream of JSON lines: pushes, questions, one reply or error, and empty lines as heartbeats.
import { z } from "zod";
import { permissionRule } from "./context.ts";
import { hostIndex } from "./host-index.ts";
import { notice } from "./notice.ts";
import { transcriptMessage } from "./session.ts";

export const push = z.discriminatedUnion("type", [
  /** Text for the user alone. */
  notice.extend({ type: z.literal("notice"), session: z.string().optional() }),
  /** The index as it was last built. The reply says whether it still holds. */
  z.object({ type: z.literal("draft"), index: hostIndex }),
  /** The project's plugins or settings changed on disk. */
  z.object({ type: z.literal("changed") }),
  /** The user asked for the host's lists to be reloaded. */
  z.object({ type: z.literal("reload") }),
  /** The user left this session to start a new one. */
  z.object({ type: z.literal("cleared"), session: z.string() }),
  /** What an `async` hook had to say after its event was answered. */
  z.object({ type: z.literal("late"), context: z.array(z.string()), wake: z.boolean() }),
  /** A session's queue or goal changed. */
  z.object({ type: z.literal("automation"), session: z.string() }),
  /** A question to the TUI needs no answer any more. */
  z.object({ type: z.literal("dismiss"), key: z.string() }),
  z.object({ type: z.literal("progress"), done: z.number(), total: z.number() }),
]);
export type Push = z.infer<typeof push>;

export const question = z.discriminatedUnion("type", [
  /** To the shim: the permission rules in force for the session. */
  z.object({ type: z.literal("rules") }),
  /** To the shim: the session's messages from this one on, or all of them. */
  z.object({ type: z.literal("transcript"), from: z.string().optional() }),
  /** To the shim: an answer from the user's own model, in a hidden session. */
  z.object({
    type: z.literal("model"),
    prompt: z.string(),
    /** Permissions to deny in that session. */
    denied: z.array(z.string()),
    model: z.string().optional(),
    timeoutMs: z.number(),
  }),
  /** To the shim, during a call of one of ocb's tools: the user's consent, through the host's own prompt. */
  z.object({ type: z.literal("permission"), permission: z.string(), pattern: z.string() }),
  /** To the TUI: the user's consent to a call that a hook marked `ask`. */
  z.object({
    type: z.literal("confirm"),
    key: z.string(),
    session: z.string(),
    title: z.string(),
    message: z.string(),
  }),
]);
export type Question = z.infer<typeof question>;

/** A client that cannot answer sends null. */
export const answers = {
  rules: z.array(permissionRule),
  transcript: z.array(transcriptMessage),
  model: z.string(),
  permission: z.boolean(),
  confirm: z.boolean(),
} satisfies Record<Question["type"], z.ZodType>;
export type AnswerTo<Type extends Question["type"]> = z.infer<(typeof answers)[Type]>;

export type Frame = { reply: unknown } | { error: string } | { push: Push } | { id: string; question: Question };
