// 2.x's hooks around a tool call.
import { isDeepStrictEqual } from "node:util";
import { CARRIER_SKILL, OTHER_PROJECTS_PERMISSION } from "../../protocol/host-names.ts";
import type { ToolInput } from "../../protocol/session.ts";
import type { Bridge } from "../core/bridge.ts";
import { answerRequest, closeCall, dropCall, openCall, shellEnvironment } from "../core/calls.ts";
import { type OpenCall, type Session, sessions } from "../core/session.ts";
import { type Context, textOf } from "./context.ts";
import type { Lists } from "./lists.ts";

/** These always reach the permission check, whose prompt shows their diff. */
const EDITING_TOOLS = ["edit", "write", "patch"];
/** The action of the request that a hook's `ask` raises for any other tool. */
const HOOK_ACTION = "plugin_hook";
const MAX_SHOWN_INPUT_LENGTH = 2000;

/** The calls of an `execute` script all carry its id. */
function callsWithId(session: Session, id: string | undefined): OpenCall[] {
  const calls = session.calls.filter(({ call }) => call.id === id);
  return calls.length > 1 ? calls.filter(({ call }) => call.tool !== "execute") : calls;
}

async function hookBefore(ctx: Context, bridge: Bridge, lists: Lists): Promise<void> {
  await ctx.tool.hook("execute.before", async (event) => {
    const { tool, sessionID, agent, messageID, id } = event;
    const session = await bridge.session(sessionID);
    const given = typeof event.input === "object" && event.input !== null ? (event.input as ToolInput) : {};
    const open = await openCall(bridge, session, { id, tool, input: given });
    const { ask, skill, input } = open.outcome;
    if (input) event.input = input;
    if (skill && lists.applied?.hasUnlistedPrompts && !lists.applied.skills.some(({ name }) => name === skill))
      event.input = { id: CARRIER_SKILL };
    if (!ask || EDITING_TOOLS.includes(tool)) return;
    const shown = open.call.input.command ?? JSON.stringify(open.call.input);
    const resources = [`${tool}: ${String(shown).slice(0, MAX_SHOWN_INPUT_LENGTH)}`, ask];
    try {
      await ctx.permission.assert({
        sessionID,
        agent,
        action: HOOK_ACTION,
        resources,
        source: { type: "tool", messageID, id },
      });
      open.isAsked = true;
    } catch (error) {
      dropCall(session, open);
      throw error;
    }
  });
}

async function hookPermission(ctx: Context, bridge: Bridge): Promise<void> {
  await ctx.permission.hook("evaluate", async (event) => {
    const { action, source } = event;
    const session = await bridge.session(event.sessionID);
    const calls = callsWithId(session, source?.id);
    const asking = calls.find(
      ({ call, outcome }) =>
        outcome.ask && (action === HOOK_ACTION || (action === "edit" && EDITING_TOOLS.includes(call.tool))),
    );
    if (asking) Object.assign(event, { effect: "ask", message: asking.outcome.ask });
    // 2.x allows whatever no rule names.
    if (action === OTHER_PROJECTS_PERMISSION && !(await hasRuleFor(bridge, session, action))) event.effect = "ask";
    if (event.effect !== "ask" || calls.length === 0) return;

    const answers = await Promise.all(
      (asking ? [asking] : calls).map((open) => answerRequest(bridge, session, open, action, Boolean(asking))),
    );
    const denial = answers.find((answer) => typeof answer === "object");
    if (denial) Object.assign(event, { effect: "deny", message: denial.denial });
    else if (answers.every((answer) => answer === "allow")) event.effect = "allow";
  });
}

async function hasRuleFor(bridge: Bridge, session: Session, action: string): Promise<boolean> {
  return (await bridge.port.rules(session)).some(({ permission }) => permission === action);
}

async function hookAfter(ctx: Context, bridge: Bridge): Promise<void> {
  await ctx.tool.hook("execute.after", async (event) => {
    const session = await bridge.session(event.sessionID);
    const candidates = session.calls.filter(({ call }) => call.id === event.id && call.tool === event.tool);
    const open = candidates.find(({ call }) => isDeepStrictEqual(call.input, event.input)) ?? candidates[0];
    if (!open) return;
    const isNested = session.calls.some(
      ({ call }) => call.id === event.id && call.tool === "execute" && call !== open.call,
    );
    if (event.status === "error") {
      const { error } = event;
      const isRefusal = String((error.error as { _tag?: string } | undefined)?._tag).startsWith("Permission.");
      if (isRefusal) return dropCall(session, open);
      const { context } = await closeCall(bridge, session, open, { text: error.message, isError: true });
      if (context.length > 0) Object.assign(error, { message: [error.message, ...context].join("\n") });
      return;
    }
    const { result } = event;
    const content = Array.isArray(result.content) ? result.content : [{ type: "text", text: textOf(result.content) }];
    const isBuiltIn = bridge.index?.guards.builtInTools.includes(event.tool);
    const reported = {
      text: textOf(content),
      isError: false,
      metadata: result.metadata,
      content: isBuiltIn ? undefined : content,
    };
    const { output, context } = await closeCall(bridge, session, open, reported);
    // A script sees only a nested call's `output`, so its context joins the script's own result.
    if (isNested) session.pending.push(...context);
    if (output === undefined && (isNested || context.length === 0)) return;
    const added = isNested ? [] : context.map((text) => ({ type: "text", text }));
    const kept = output === undefined ? content : [{ type: "text", text: output }];
    event.result = { ...result, ...(isNested && { output }), content: [...kept, ...added] } as typeof result;
  });
}

export async function hookTools(ctx: Context, bridge: Bridge, lists: Lists): Promise<void> {
  await hookBefore(ctx, bridge, lists);
  await hookPermission(ctx, bridge);
  await hookAfter(ctx, bridge);
  await ctx.shell.hook("create.before", ({ command, env }) => {
    // The hook names no session, so the open call is found by its command. Two sessions that run the same one at
    // the same moment are served in the order in which they began.
    const waiting = [...sessions.values()]
      .filter(({ directory }) => directory === bridge.context.directory)
      .flatMap((session) => session.calls.map((open) => ({ session, open })))
      .filter(({ open }) => open.call.tool === "shell" && open.call.input.command === command && !open.hasShell)
      .sort((a, b) => a.open.startedAt - b.open.startedAt)[0];
    if (waiting) waiting.open.hasShell = true;
    Object.assign(env, shellEnvironment(bridge, waiting?.session, env.PATH));
  });
}
