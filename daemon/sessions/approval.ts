// Who answers a permission request: a hook, an invoked skill's `allowed-tools`, or the user.
import { randomUUID } from "node:crypto";
import type { EventOf } from "../../protocol/session.ts";
import type { Target } from "../hooks/patch.ts";
import { runEvent, runMatches } from "../hooks/run.ts";
import { type Ruling, ruleOnCall, strictest } from "../permissions/host-rules.ts";
import { watchersOf } from "../server/watchers.ts";
import { resolveDelegation } from "./delegation.ts";
import type { Occasion } from "./occasion.ts";
import { matchTargets, targetsOf } from "./tool-hooks.ts";
import { recordApprovable } from "./verdicts.ts";

const MAX_SHOWN_INPUT_LENGTH = 2000;

export async function ruleOnTargets(targets: Target[], occasion: Occasion): Promise<Ruling> {
  const rules = await occasion.rules();
  return strictest(targets.map(([call]) => ruleOnCall(rules, call, occasion.project, occasion.context.host)));
}

export function approve(permission: string, { outcome }: Occasion): void {
  outcome.approve = [...(outcome.approve ?? []), permission];
}

/** Answers the host's request for these calls in advance, unless a rule with a pattern of its own stands behind it. */
export async function approveBlanketAsk(targets: Target[], occasion: Occasion): Promise<void> {
  const permission = targets[0]?.[0].permission;
  if (permission && (await ruleOnTargets(targets, occasion)) === "blanket-ask") approve(permission, occasion);
}

export async function runPermissionHooks(callId: string, targets: Target[], occasion: Occasion): Promise<void> {
  const found = matchTargets("PermissionRequest", callId, targets, occasion, () => ({ permission_suggestions: [] }));
  const verdict = await runMatches("PermissionRequest", found, occasion);
  const { outcome } = occasion;
  outcome.isSettled = true;
  outcome.halt ??= verdict.halts[0];
  if (verdict.blocks.length > 0) outcome.block = verdict.blocks.join("\n");
  else if (verdict.updatedInput) {
    occasion.warnOnce(
      "PermissionRequest",
      "A PermissionRequest hook wants to change a call, which OpenCode no longer allows by then.",
    );
  } else if (verdict.allowed.length === targets.length) await approveBlanketAsk(targets, occasion);
}

function announceRequest(toolName: string, occasion: Occasion): void {
  const fields = { message: `Claude needs your permission to use ${toolName}`, notification_type: "permission_prompt" };
  occasion.exchange.hold(runEvent("Notification", [fields.notification_type], fields, occasion));
}

export async function onPermission(
  { call, permission, isSettled, isHookAsk }: EventOf<"permission">,
  occasion: Occasion,
): Promise<void> {
  const targets = targetsOf(resolveDelegation(call, occasion), occasion);
  const decide = async (): Promise<boolean> => {
    if (!isSettled && !isHookAsk) await runPermissionHooks(call.id, targets, occasion);
    const isForUser = !occasion.outcome.block && !occasion.outcome.approve?.includes(permission);
    if (isForUser) announceRequest(targets[0]?.[0].name ?? call.tool, occasion);
    return isForUser && !isHookAsk;
  };
  const isApprovable = decide();
  recordApprovable(occasion.session.id, call.id, permission, isApprovable);
  await isApprovable;
}

/** Asks in every TUI of the project, and the first answer counts. With none, the call is blocked. */
export async function onConfirm({ call, reason }: EventOf<"confirm">, occasion: Occasion): Promise<void> {
  const tuis = watchersOf(occasion.context.directory, "tui");
  const { outcome, exchange, session } = occasion;
  const key = randomUUID();
  const message = `${reason}\n\n${JSON.stringify(call.input, null, 1).slice(0, MAX_SHOWN_INPUT_LENGTH)}`;
  const question = { type: "confirm", key, session: session.id, title: `Allow ${call.tool}?`, message } as const;
  if (tuis.length > 0) announceRequest(call.tool, occasion);
  const answer = await new Promise<boolean | null>((resolve) => {
    exchange.signal.addEventListener("abort", () => resolve(false));
    const asked = tuis.map(async (tui) => {
      const given = await tui.exchange.ask(question);
      if (given !== null) resolve(given);
    });
    void Promise.all(asked).then(() => resolve(null));
  });
  for (const tui of tuis) tui.exchange.push({ type: "dismiss", key });
  if (answer === null)
    outcome.block = `This call needs the user's approval, and there is no way to ask for it here. ${reason}`;
  else if (!answer) outcome.block = `The user declined this call. ${reason}`;
}
