import type { Automation, automationRoutes } from "../../protocol/automation.ts";
import type { ClientContext } from "../../protocol/context.ts";
import type { Environment } from "../../protocol/paths.ts";
import { readUserConfig } from "../config/user-config.ts";
import type { Handlers } from "../server/exchange.ts";
import { allWatchers } from "../server/watchers.ts";
import { applyChange } from "./changes.ts";
import { claimDraft, claimGoal, judgeGoal, releaseClaim } from "./claims.ts";
import type { GoalSettings } from "./goal.ts";
import { nextDraft } from "./queue.ts";
import { isAlive, isAttended, recordWindow, updateAutomation } from "./store.ts";
import { serveUsageHistory } from "./usage-history.ts";

interface InSession {
  context: ClientContext;
  session: string;
}

/** To every window: two that show one session may have been opened in different directories. */
function announce(session: string): void {
  for (const { role, exchange } of allWatchers()) if (role === "tui") exchange.push({ type: "automation", session });
}

function update<Result>({ context, session }: InSession, apply: (state: Automation, now: number) => Result): Result {
  const { result, isChanged } = updateAutomation(context.env, session, apply);
  if (isChanged) announce(session);
  return result;
}

/** A window in another container would seem dead at once. Its claim ends by its deadline instead. */
function withVisiblePid<Request extends { pid: number }>(request: Request): Request {
  return isAlive(request.pid) ? request : { ...request, pid: process.pid };
}

function goalSettings({ context }: InSession): GoalSettings {
  return readUserConfig(context).plugins.autopilot.settings;
}

export const automationHandlers: Handlers<keyof typeof automationRoutes> = {
  automation: (request) => update(request, (state) => state),
  changeAutomation: (request, exchange) => {
    exchange.commit();
    update(request, (state, now) => applyChange(state, request.change, goalSettings(request), now));
    return {};
  },
  attend: ({ context, pid, session }) => {
    recordWindow(context.env, pid, session);
    return {};
  },
  claimDraft: (request) => update(request, (state, now) => claimDraft(state, withVisiblePid(request), now)),
  claimGoal: (request) => update(request, (state, now) => claimGoal(state, withVisiblePid(request), now)),
  judgeGoal: (request) => update(request, (state, now) => judgeGoal(state, request, goalSettings(request), now)),
  releaseClaim: (request) => {
    update(request, (state, now) => {
      if (state.claim?.id === request.claim)
        releaseClaim(state, request.delivery, goalSettings(request).cooldownMs, now);
    });
    return {};
  },
  usageHistory: serveUsageHistory,
};

/**
 * Whether the queue or a goal, rather than the host's automatic continue, owns the turn after a compaction.
 * Only a window that shows the session starts turns, so without one the host carries on.
 */
export function ownsNextTurn(env: Environment, session: string): boolean {
  if (!isAttended(env, session)) return false;
  const { state } = updateAutomation(env, session, () => {});
  return state.queue.length > 0
    ? nextDraft(state) !== undefined
    : state.goal?.state === "active" && state.goal.turns > 0;
}
