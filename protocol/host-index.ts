// The index as a host gets it. Hosts validate late and fail whole, so each value is checked against these first.
import { z } from "zod";
import { notice } from "./notice.ts";

const name = z.string().min(1);
const strings = z.record(z.string(), z.string());

export const THEME_COLORS = ["primary", "secondary", "accent", "success", "warning", "error", "info"] as const;

export const hostCommand = z.object({ name, description: z.string() });

export const hostAgent = z.object({
  name,
  description: z.string(),
  prompt: z.string(),
  mode: z.enum(["subagent", "primary", "all"]),
  /** Named to the model. An agent that is not stays callable. */
  isListed: z.boolean(),
  hidden: z.boolean().optional(),
  model: z
    .string()
    .regex(/^[^/]+\/./)
    .optional(),
  variant: z.string().optional(),
  temperature: z.number().optional(),
  topP: z.number().optional(),
  steps: z.int().positive().optional(),
  color: z.union([z.string().regex(/^#[0-9a-fA-F]{6}$/), z.enum(THEME_COLORS)]).optional(),
  /** Permissions to deny outright. */
  deniedPermissions: z.array(name),
  /** Tools to withhold by id as well, since some share a permission and a user's rule can widen one. */
  deniedTools: z.array(name),
});
export type HostAgent = z.infer<typeof hostAgent>;

export const hostSkill = z.object({ name, description: z.string(), directory: z.string(), isListed: z.boolean() });
export type HostSkill = z.infer<typeof hostSkill>;

export const hostServer = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("local"),
    name,
    command: z.array(z.string()).min(1),
    environment: strings,
    cwd: z.string().optional(),
  }),
  z.object({ type: z.literal("remote"), name, url: z.url({ protocol: /^https?$/ }), headers: strings }),
]);
export type HostServer = z.infer<typeof hostServer>;

export const hostLanguageServer = z.object({
  name,
  command: z.array(z.string()).min(1),
  extensions: z.array(z.string()).min(1),
  env: strings,
  initialization: z.record(z.string(), z.unknown()).optional(),
});
export type HostLanguageServer = z.infer<typeof hostLanguageServer>;

/** A tool of ocb's own. The shim registers it, and the `tool` route answers it. */
export const hostTool = z.object({ name, description: z.string(), schema: z.record(z.string(), z.unknown()) });
export type HostTool = z.infer<typeof hostTool>;

/**
 * Which calls a PreToolUse hook may match. `others` stands for every tool that is not built in. With `prompt`, it
 * holds only in sessions that have invoked that command or skill.
 */
export const guard = z.object({
  plugin: z.string(),
  tools: z.array(z.string()),
  others: z.boolean(),
  prompt: z.string().optional(),
});
export const guards = z.object({ builtInTools: z.array(z.string()), plugins: z.array(guard) });
export type Guards = z.infer<typeof guards>;

export const hostIndex = z.object({
  revision: z.string(),
  /** Changes only with what a host holds in its lists, which 1.x cannot replace without a reload. */
  listsRevision: z.string(),
  commands: z.array(hostCommand),
  agents: z.array(hostAgent),
  skills: z.array(hostSkill),
  servers: z.array(hostServer),
  languageServers: z.array(hostLanguageServer),
  tools: z.array(hostTool),
  /** The agent that a plugin makes the main thread. */
  defaultAgent: z.string().optional(),
  /** Plugin roots that 1.x opens by rule, so that reading in them raises no request at all. */
  readableRoots: z.array(z.string()),
  /** Some command or skill that the model may call is not among `skills`. */
  hasUnlistedPrompts: z.boolean(),
  /** These three join the first system message. Subagents get no output style. */
  instructions: z.string(),
  outputStyle: z.string(),
  catalogue: z.string(),
  binDirectories: z.array(z.string()),
  guards,
  notices: z.array(notice),
});
export type HostIndex = z.infer<typeof hostIndex>;
