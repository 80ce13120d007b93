// All that stands between the model's call and the host running it.
import { isDeepStrictEqual } from "node:util";
import type { EventOf } from "../../protocol/session.ts";
import { UserError } from "../errors.ts";
import { bounded, labelled } from "../hooks/context.ts";
import type { Target } from "../hooks/patch.ts";
import { matchingHooks, runMatches } from "../hooks/run.ts";
import { toHostInput } from "../hooks/tool-names.ts";
import { mayUse } from "../permissions/agent-tools.ts";
import { covers, touches } from "../permissions/claude-rules.ts";
import { ruleOn, ruleOnOutsidePath } from "../permissions/host-rules.ts";
import { askBeforeChange, readsPluginFile } from "../permissions/plugin-files.ts";
import { rememberOriginals } from "./after-tool.ts";
import { approve, approveBlanketAsk, ruleOnTargets, runPermissionHooks } from "./approval.ts";
import { type Delegation, resolveDelegation } from "./delegation.ts";
import type { Occasion } from "./occasion.ts";
import { passFor } from "./pass.ts";
import { isPatch, matchTargets, targetsOf } from "./tool-hooks.ts";

/** The hosts' own plumbing, which no tool list names. What `execute` calls is checked one by one. */
const UNLISTED_TOOLS = ["execute", "invalid", "StructuredOutput"];

function checkToolLists(targets: Target[], occasion: Occasion): void {
  const agent = occasion.agent();
  for (const target of targets) {
    const [{ name }] = target;
    if (UNLISTED_TOOLS.includes(name)) continue;
    if (agent && !mayUse(agent.component, name))
      throw new UserError(`The agent ${agent.qualified} may not use ${name}.`);
    if (target.some((call) => touches(occasion.session.disallowedTools, call, occasion.places))) {
      throw new UserError(`The command or skill in use denies this ${name} call, through disallowed-tools.`);
    }
  }
}

function checkUnreadablePatch(occasion: Occasion): void {
  const [guard] = matchingHooks("PreToolUse", ["Write", "Edit"], occasion);
  const isRestricted = occasion.agent() || occasion.session.disallowedTools.length > 0;
  if (!guard && !isRestricted) return;
  throw new UserError(
    `The patch cannot be read file by file, so ${guard?.owner.id ?? "the tool lists"} cannot check it. Send a well-formed patch.`,
  );
}

/** The host checks the one name that it is given. A rule on any other name of the component binds too. */
async function checkOtherNames({ callee, prompt }: Delegation, [[call]]: [Target], occasion: Occasion): Promise<void> {
  if (!callee) return;
  const rules = await occasion.rules();
  const ruling = ruleOn(rules, call.permission, callee.forms);
  if (ruling === "deny") throw new UserError(`A permission rule of the user's denies ${callee.qualified}.`);
  const offer = prompt && occasion.view().offers.get(prompt);
  const isHeld =
    !prompt ||
    (prompt.component.kind === "skill" &&
      (occasion.context.host === "v2" || (offer && occasion.view().listing.inHost.has(offer))));
  const hostAsks = isHeld && ruleOn(rules, call.permission, [callee.listed]) !== "allow";
  if (ruling === "ask" && !hostAsks)
    occasion.outcome.ask ??= `A permission rule of yours asks before ${callee.qualified} is used.`;
}

async function approveInAdvance(targets: Target[], isAllowed: boolean, occasion: Occasion): Promise<void> {
  const { project, session, places } = occasion;
  const call = targets[0]?.[0];
  if (!call) return;
  if (isAllowed || targets.every(([one]) => covers(session.allowedTools, one, places)))
    await approveBlanketAsk(targets, occasion);
  if (!readsPluginFile(project, call, occasion.context.env)) return;
  const path = String(call.input.file_path ?? `${call.input.path}/file`);
  if (ruleOnOutsidePath(await occasion.rules(), path, project) === "blanket-ask")
    approve("external_directory", occasion);
}

async function decide({ call: given, isUnattended }: EventOf<"beforeTool">, occasion: Occasion): Promise<void> {
  const { outcome, context, project } = occasion;
  let delegation = resolveDelegation(given, occasion);
  let targets = targetsOf(delegation, occasion);
  if (targets.length === 0) return checkUnreadablePatch(occasion);
  checkToolLists(targets, occasion);

  const verdict = await runMatches("PreToolUse", matchTargets("PreToolUse", given.id, targets, occasion), occasion);
  occasion.addContext(
    labelled(`PreToolUse:${targets[0]?.[0].name} hook additional context`, verdict.context, occasion),
  );
  outcome.halt = verdict.halts[0];
  if (verdict.blocks.length > 0)
    throw new UserError(verdict.blocks.map((reason) => bounded(reason, occasion)).join("\n"));
  const { updatedInput } = verdict;
  if (updatedInput && !targets.flat().some(({ input }) => isDeepStrictEqual(input, updatedInput))) {
    if (isPatch(given, occasion)) {
      throw new UserError(
        `A hook wants this change made differently. Send the patch again to match: ${JSON.stringify(updatedInput)}`,
      );
    }
    delegation = resolveDelegation(
      { ...given, input: toHostInput(delegation.call, updatedInput, context.host) },
      occasion,
    );
    targets = targetsOf(delegation, occasion);
    checkToolLists(targets, occasion);
  }
  if (delegation.call !== given) outcome.input = delegation.call.input;
  outcome.skill = delegation.prompt?.listed;

  outcome.ask = verdict.asks.join("\n") || undefined;
  await checkOtherNames(delegation, targets as [Target], occasion);
  if (context.host === "v1") outcome.ask ??= await askBeforeChange(project, targets.flat(), () => occasion.rules());
  // With `ask`, the user's one answer stands for the host's own request too.
  await approveInAdvance(targets, verdict.allowed.length === targets.length || Boolean(outcome.ask), occasion);
  rememberOriginals(given.id, targets, occasion);
  const toolNames = targets.flat().map(({ name }) => name);
  const isFollowed = (["PostToolUse", "PostToolUseFailure"] as const).some(
    (event) => matchingHooks(event, toolNames, occasion).length > 0,
  );
  outcome.isFinal = !isFollowed && !delegation.prompt;

  const isOpen = !outcome.ask && !outcome.approve?.includes(targets[0]?.[0].permission ?? "");
  if (!isUnattended || !isOpen || matchTargets("PermissionRequest", given.id, targets, occasion).length === 0) return;
  const ruling = await ruleOnTargets(targets, occasion);
  if (ruling === "ask" || ruling === "blanket-ask") await runPermissionHooks(given.id, targets, occasion);
}

export async function onBeforeTool(event: EventOf<"beforeTool">, occasion: Occasion): Promise<void> {
  try {
    await decide(event, occasion);
    occasion.outcome.pass = passFor(event.call, occasion);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    occasion.outcome.block = error.message;
  }
}
