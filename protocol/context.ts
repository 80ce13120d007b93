// What every request carries. The daemon's own directory and environment never stand in for a client's.
import { z } from "zod";

export const absolutePath = z.string().startsWith("/", "must be an absolute path");

/** The names of the user's own items, which ocb never takes. */
export const takenNames = z.object({
  commands: z.array(z.string()),
  agents: z.array(z.string()),
  skills: z.array(z.string()),
  /** Folders that 1.x scans for skills besides its native ones. */
  skillPaths: z.array(z.string()),
  servers: z.array(z.string()),
});
export type TakenNames = z.infer<typeof takenNames>;

export const clientContext = z.object({
  /** Absent for the CLI. */
  host: z.enum(["v1", "v2"]).optional(),
  pid: z.number().optional(),
  directory: absolutePath,
  env: z.record(z.string(), z.string().optional()),
  /** The options of ocb's entry in OpenCode's config. When absent, the daemon reads them from that config. */
  options: z.record(z.string(), z.unknown()).optional(),
  taken: takenNames.optional(),
});
export type ClientContext = z.infer<typeof clientContext>;
export type Host = NonNullable<ClientContext["host"]>;

/** One of OpenCode's permission rules. The last one that matches wins. */
export const permissionRule = z.object({
  permission: z.string(),
  pattern: z.string(),
  action: z.enum(["allow", "ask", "deny"]),
});
export type PermissionRule = z.infer<typeof permissionRule>;
