import type { automationRoutes } from "../../protocol/automation.ts";
import type { Environment } from "../../protocol/paths.ts";
import type { Handlers } from "../server/exchange.ts";

export const automationHandlers: Handlers<keyof typeof automationRoutes> = {};

/** Whether the queue or a goal, rather than the host's automatic continue, owns the turn after a compaction. */
export function ownsNextTurn(_env: Environment, _session: string): boolean {
  return false;
}
