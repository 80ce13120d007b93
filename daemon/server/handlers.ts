import { automationHandlers } from "../automation/handlers.ts";
import { readUserConfig } from "../config/user-config.ts";
import { recallHandlers } from "../recall/handlers.ts";
import { callOwnTool } from "../tools/own-tools.ts";
import { type Handlers, serveAnswer } from "./exchange.ts";
import { serveHealth } from "./health.ts";
import { addWatcher } from "./watchers.ts";

const served: Partial<Handlers> = {
  health: serveHealth,
  answer: serveAnswer,
  watch: ({ context, role }, exchange) => {
    exchange.hold(addWatcher({ role, context, exchange }));
    return {};
  },
  tool: callOwnTool,
  features: ({ context }) => readUserConfig(context),
  ...automationHandlers,
  ...recallHandlers,
};

export const handlers = served as Handlers;
