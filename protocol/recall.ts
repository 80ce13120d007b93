// Session recall. The inputs are also the model's tool schemas, which every model request pays for.
import { z } from "zod";
import { clientContext } from "./context.ts";

export const MAX_RECALL_LIMIT = 500;

const text = z.string().min(1);
const role = z.enum(["user", "assistant"]);
export type Role = z.infer<typeof role>;

const order = z.enum(["asc", "desc"]).default("asc");
const offset = z.int().min(0).max(999_999_999).default(0);
const neighbours = z.int().min(0).max(20).default(3);

function paging(limit: number): { limit: z.ZodDefault<z.ZodInt>; offset: typeof offset } {
  return { limit: z.int().min(1).max(MAX_RECALL_LIMIT).default(limit), offset };
}

const filters = {
  project: text.optional().describe('Name, path or "all". Default: this one'),
  worktree: text.optional().describe("Only sessions in this folder"),
  since: text.optional().describe("ISO date, or a span such as 7d"),
  until: text.optional(),
};

export const recallInputs = {
  list: z.strictObject({
    title: text.optional().describe("Part of the title"),
    ...filters,
    children: z.boolean().default(false).describe("Include subagent sessions"),
    ...paging(20),
  }),
  search: z.strictObject({
    query: text.max(1000),
    session: text.optional(),
    role: role.optional(),
    ...filters,
    ...paging(20),
  }),
  messages: z.strictObject({ session: text, role: role.optional(), order, ...paging(50) }),
  message: z.strictObject({ message: text, offset: offset.describe("Characters to skip") }),
  context: z.strictObject({ message: text, before: neighbours, after: neighbours }),
  transcript: z.strictObject({ session: text, order, ...paging(100) }),
};
export type RecallKind = keyof typeof recallInputs;
export type RecallInput<Kind extends RecallKind> = z.infer<(typeof recallInputs)[Kind]>;

export const recallQuery = z.discriminatedUnion("kind", [
  recallInputs.list.extend({ kind: z.literal("list") }),
  recallInputs.search.extend({ kind: z.literal("search") }),
  recallInputs.messages.extend({ kind: z.literal("messages") }),
  recallInputs.message.extend({ kind: z.literal("message") }),
  recallInputs.context.extend({ kind: z.literal("context") }),
  recallInputs.transcript.extend({ kind: z.literal("transcript") }),
]);
export type RecallQuery = z.infer<typeof recallQuery>;

/** Times are milliseconds since 1970. A session's is that of its last activity. */
const recalledSession = z.object({
  id: z.string(),
  title: z.string(),
  directory: z.string(),
  parent: z.string().optional(),
  time: z.number(),
  /** How many messages with text each role has. */
  user: z.number(),
  assistant: z.number(),
});
export type RecalledSession = z.infer<typeof recalledSession>;

const recalledMessage = z.object({ id: z.string(), role, time: z.number(), parts: z.array(z.string()) });
export type RecalledMessage = z.infer<typeof recalledMessage>;

const hit = z.object({ session: z.string(), message: z.string(), role, time: z.number(), snippet: z.string() });
export type Hit = z.infer<typeof hit>;

/** Absent on the last page. */
const nextOffset = z.number().optional();
/** Nothing widened the query beyond the current project. */
const isProjectOnly = z.boolean();

export const recallResult = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("sessions"), sessions: z.array(recalledSession), nextOffset, isProjectOnly }),
  z.object({
    kind: z.literal("hits"),
    hits: z.array(hit),
    /** By session id. */
    titles: z.record(z.string(), z.string()),
    nextOffset,
    isProjectOnly,
    /** The index has work left. Answers are complete all the same, only slower. */
    isIndexing: z.boolean(),
  }),
  z.object({ kind: z.literal("messages"), session: recalledSession, messages: z.array(recalledMessage), nextOffset }),
]);
export type RecallResult = z.infer<typeof recallResult>;
export type ResultOf<Kind extends RecallResult["kind"]> = Extract<RecallResult, { kind: Kind }>;

export const recallRoutes = {
  /** For the CLI, which may read every project. Pushes `progress` while it reads many sessions. */
  recall: { request: z.object({ context: clientContext, query: recallQuery }), reply: recallResult },
};
