import { automationHandlers } from "../automation/handlers.ts";
import { projectStatus } from "../index/status.ts";
import { recallHandlers } from "../recall/handlers.ts";
import { serveEvent } from "../sessions/events.ts";
import { isApprovable, isNextTurnFree } from "../sessions/verdicts.ts";
import { serveTool } from "../tools/own-tools.ts";
import { type Handlers, serveAnswer } from "./exchange.ts";
import { serveHealth } from "./health.ts";
import {
  serveFeatures,
  serveIndex,
  serveSetEnabled,
  serveSetFeatureSetting,
  serveTrust,
  serveWatch,
} from "./project-routes.ts";
import { broadcast } from "./watchers.ts";

export const handlers: Handlers = {
  health: serveHealth,
  answer: serveAnswer,
  watch: serveWatch,
  index: serveIndex,
  event: serveEvent,
  tool: serveTool,
  plugins: ({ context }) => projectStatus(context),
  features: serveFeatures,
  setFeatureSetting: serveSetFeatureSetting,
  setEnabled: serveSetEnabled,
  trust: serveTrust,
  notify: ({ context, notice }) => ({ isShown: broadcast(context.directory, "tui", { type: "notice", ...notice }) }),
  reload: ({ context }) => {
    broadcast(context.directory, "shim", { type: "reload" });
    return {};
  },
  cleared: ({ context, session }) => {
    broadcast(context.directory, "shim", { type: "cleared", session });
    return {};
  },
  approvable: async ({ session, call, permission }) => ({
    // A request that no tool call raised has met no hook.
    isApprovable: call === undefined || (await isApprovable(session, call, permission)),
  }),
  settled: async ({ session }) => ({ isFree: await isNextTurnFree(session) }),
  ...automationHandlers,
  ...recallHandlers,
};
