// What people and programs are told about the daemon and its plugins. It never holds an env or header value.
import { z } from "zod";

export const health = z.object({
  status: z.literal("ok"),
  pid: z.number(),
  socket: z.string(),
  version: z.string(),
  build: z.number(),
  uptimeSeconds: z.number(),
  memoryBytes: z.number(),
  clients: z.number(),
  /** Set under --http-port. */
  httpPort: z.number().optional(),
  startedBy: z.enum(["user", "client", "service"]).optional(),
});
export type Health = z.infer<typeof health>;

export const diagnostic = z.object({
  /** `error`: something failed to parse or load. `warning`: it loaded, and behaves otherwise than in Claude Code. */
  level: z.enum(["error", "warning"]),
  file: z.string().optional(),
  message: z.string(),
});
export type Diagnostic = z.infer<typeof diagnostic>;

const component = z.object({
  /** `plugin:name`. */
  name: z.string(),
  /** Every name that it answers to. */
  names: z.array(z.string()),
  description: z.string().optional(),
  file: z.string().optional(),
});
export type ComponentStatus = z.infer<typeof component>;

export const hookRun = z.object({
  time: z.number(),
  hook: z.string(),
  event: z.string(),
  durationMs: z.number(),
  outcome: z.enum(["ok", "blocked", "asked", "failed", "timeout", "aborted"]),
});
export type HookRun = z.infer<typeof hookRun>;

export const pluginStatus = z.object({
  id: z.string(),
  name: z.string(),
  version: z.string().optional(),
  description: z.string().optional(),
  enabled: z.boolean(),
  /** Why the plugin is off or unresolved. */
  reason: z.string().nullable(),
  /** Where on or off was decided. */
  source: z.enum(["default", "user", "project", "managed", "options"]),
  sourceFile: z.string().nullable(),
  format: z.enum(["claude", "agent-plugins"]),
  sourcePath: z.string(),
  sourceLabel: z.string(),
  sourceFormat: z.enum(["claude", "agent-plugins", "auto"]),
  dualManifest: z.boolean(),
  root: z.string().nullable(),
  resolvedVia: z.string().nullable(),
  tried: z.array(z.string()),
  components: z.object({
    commands: z.array(component),
    agents: z.array(component.extend({ inheritsModel: z.boolean() })),
    skills: z.array(component),
    hooks: z.array(
      component.extend({ event: z.string(), matcher: z.string(), type: z.string(), enabled: z.boolean() }),
    ),
    mcp: z.array(component.extend({ type: z.string() })),
    lsp: z.array(component),
    outputStyles: z.array(component),
  }),
  mcpSkipped: z.array(z.object({ name: z.string(), reason: z.string() })),
  /** Bytes that the plugin's listings and instructions add to each model request. */
  promptBytes: z.number(),
  /** Newest first. */
  hookRuns: z.array(hookRun),
  diagnostics: z.array(diagnostic),
});
export type PluginStatus = z.infer<typeof pluginStatus>;

export const trustStatus = z.object({
  /** `nothing`: the repository supplies nothing that needs trust. */
  state: z.enum(["nothing", "untrusted", "changed", "trusted"]),
  repository: z.string(),
  /** One line for each thing that trust switches on. */
  items: z.array(z.string()),
  /** Identifies what `items` describes, so that only what was shown gets trusted. */
  fingerprint: z.string(),
});
export type TrustStatus = z.infer<typeof trustStatus>;

export const projectStatus = z.object({
  directory: z.string(),
  plugins: z.array(pluginStatus),
  /** Problems with settings and registries, which belong to no one plugin. */
  diagnostics: z.array(diagnostic),
  trust: trustStatus,
  prompt: z.object({ bytes: z.number(), budget: z.number() }),
  /** Set when `strict` keeps every plugin out. */
  strictError: z.string().optional(),
});
export type ProjectStatus = z.infer<typeof projectStatus>;
