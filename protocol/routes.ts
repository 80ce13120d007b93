// The route table. Route `name` is `POST /rpc/name`, answered by the daemon's `serveName`.
import { z } from "zod";
import { automationRoutes } from "./automation.ts";
import { clientContext } from "./context.ts";
import { featureSettings } from "./features.ts";
import { hostIndex } from "./host-index.ts";
import { notice } from "./notice.ts";
import { recallRoutes } from "./recall.ts";
import { outcome, sessionEvent, sessionState, toolInput } from "./session.ts";
import { diagnostic, health, projectStatus, trustStatus } from "./status.ts";

const nothing = z.object({});
const inProject = z.object({ context: clientContext });
const inSession = inProject.extend({ session: z.string() });

export const routes = {
  health: { request: nothing, reply: health },
  /** Answers a question frame. */
  answer: { request: z.object({ id: z.string(), value: z.unknown() }), reply: nothing },
  /** Replies at once, then stays open for the project's pushes. A project with no watcher is soon forgotten. */
  watch: { request: inProject.extend({ role: z.enum(["shim", "tui"]) }), reply: nothing },

  // For the shim.
  /** The reply has no index when the client holds the current one: the `revision` that it names, or a `draft`. */
  index: {
    request: inProject.extend({ revision: z.string().optional() }),
    reply: z.object({ index: hostIndex.optional() }),
  },
  event: { request: inProject.extend({ session: sessionState, event: sessionEvent }), reply: outcome },
  /** Calls one of ocb's own tools. `message` is the assistant message that holds the call. */
  tool: {
    request: inSession.extend({ message: z.string(), name: z.string(), input: toolInput }),
    reply: z.object({ text: z.string() }),
  },
  /** Shows a notice in the project's TUIs, and says whether there was one. */
  notify: { request: inProject.extend({ notice }), reply: z.object({ isShown: z.boolean() }) },

  // For the TUI.
  plugins: { request: inProject, reply: projectStatus },
  features: { request: inProject, reply: z.object({ plugins: featureSettings, diagnostics: z.array(diagnostic) }) },
  /** Writes `plugins.<feature>.settings.<key>` to the user's config. */
  setFeatureSetting: {
    request: inProject.extend({ feature: z.string(), key: z.string(), value: z.unknown() }),
    reply: nothing,
  },
  setEnabled: {
    request: inProject.extend({ id: z.string(), enabled: z.boolean(), scope: z.enum(["user", "project"]) }),
    reply: z.object({ file: z.string() }),
  },
  /** Trusts what the fingerprint stands for; null revokes. */
  trust: { request: inProject.extend({ fingerprint: z.string().nullable() }), reply: trustStatus },
  reload: { request: inProject, reply: nothing },
  /** Waits for the hooks' verdict on a permission request, and says whether it may be approved automatically. */
  approvable: {
    request: inSession.extend({ call: z.string().optional(), permission: z.string() }),
    reply: z.object({ isApprovable: z.boolean() }),
  },
  /** Waits for the Stop hooks of a session that went idle, and says whether they left the next turn free. */
  settled: { request: inSession, reply: z.object({ isFree: z.boolean() }) },
  /** The user left this session to start a new one, which is Claude's `/clear`. */
  cleared: { request: inSession, reply: nothing },

  ...automationRoutes,
  ...recallRoutes,
};

export type RouteName = keyof typeof routes;
export type RequestOf<Route extends RouteName> = z.infer<(typeof routes)[Route]["request"]>;
export type ReplyOf<Route extends RouteName> = z.infer<(typeof routes)[Route]["reply"]>;
