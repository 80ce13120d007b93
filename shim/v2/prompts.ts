// 2.x's hooks around a prompt, a model request and the end of a turn.
import type { Bridge } from "../core/bridge.ts";
import { runFork } from "../core/calls.ts";
import type { Session } from "../core/session.ts";
import { admitPrompt, beginCompaction, beginStep, finishCompaction, stopTurn, systemText } from "../core/turns.ts";
import { type Context, lastAnswer, modelRef } from "./context.ts";
import { COMMAND_MARK, type Lists } from "./lists.ts";

/** Stands in the history for a prompt that the model must never see. */
const WITHHELD = "[This prompt was withheld.]";

/** A command's model holds for its turn, and 2.x has only a switch that lasts. */
const modelsToRestore = new WeakMap<Session, { providerID: string; id: string; variant?: string }>();

async function switchForTurn(ctx: Context, session: Session, model: string): Promise<void> {
  const sessionID = session.id;
  const current = (await ctx.session.get({ sessionID })).model ?? (await ctx.model.default()).data;
  if (current && !modelsToRestore.has(session)) {
    modelsToRestore.set(session, {
      providerID: current.providerID,
      id: current.id,
      ...("variant" in current && { variant: current.variant }),
    });
  }
  await ctx.session.switchModel({ sessionID, model: modelRef(model) });
}

export async function restoreModel(ctx: Context, session: Session): Promise<void> {
  const model = modelsToRestore.get(session);
  modelsToRestore.delete(session);
  if (model) await ctx.session.switchModel({ sessionID: session.id, model });
}

export async function summaryOf(ctx: Context, sessionID: string): Promise<string> {
  const last = (await ctx.session.context({ sessionID })).findLast(({ type }) => type === "compaction");
  return last && "summary" in last ? String(last.summary) : "";
}

async function hookPrompt(ctx: Context, bridge: Bridge, lists: Lists): Promise<void> {
  await ctx.session.hook("prompt", async (event) => {
    const { sessionID, prompt } = event;
    await lists.ready();
    const session = await bridge.session(sessionID);
    const wasBusy = session.isBusy;
    const name = event.metadata?.[COMMAND_MARK];
    const command = typeof name === "string" ? { name, arguments: prompt.text.slice(name.length + 1) } : undefined;
    const { rejection, expansion, context } = await admitPrompt(bridge, session, { text: prompt.text, command });
    if (rejection && wasBusy) {
      // Ending this turn would end the one that is running.
      await bridge.say({ level: "warning", text: rejection });
      throw new Error(rejection);
    }
    // A throw here shows only a generic error, so the turn starts and ends with the reason.
    if (rejection) [event.prompt, session.halt] = [{ text: WITHHELD }, rejection];
    if (context.length > 0)
      await ctx.session.synthetic({ sessionID, text: context.join("\n"), resume: false, delivery: event.delivery });
    if (expansion?.fork) prompt.text = `${prompt.text}\n\n${await runFork(bridge, session, expansion)}`;
    else if (expansion) {
      prompt.text = expansion.text;
      const model = await bridge.usableModel(expansion.model);
      if (model) await switchForTurn(ctx, session, model);
    }
  });
}

async function hookRequest(ctx: Context, bridge: Bridge, lists: Lists): Promise<void> {
  await ctx.session.hook("context", async (request) => {
    const { sessionID, model, tools, system, options } = request;
    const session = await bridge.session(sessionID);
    // A turn may also start without a prompt: from the queue, or when a background task ends.
    Object.assign(session, { isBusy: true, agent: request.agent, model: `${model.providerID}/${model.id}` });
    if (session.compaction) {
      const outcome = await finishCompaction(bridge, session, () => summaryOf(ctx, sessionID));
      session.compaction = undefined;
      if (outcome.holdContinuation) await ctx.session.interrupt({ sessionID });
    }
    beginStep(session);

    const agent = lists.applied?.agents.find(({ name }) => name === request.agent);
    for (const tool of agent?.deniedTools ?? []) delete tools[tool];
    if (agent?.temperature !== undefined) options.temperature ??= agent.temperature;
    if (agent?.topP !== undefined) options.topP ??= agent.topP;
    const last = system.at(-1);
    const added = systemText(bridge, session, "skill" in tools);
    if (last && added) system[system.length - 1] = { ...last, text: last.text + added };
  });
}

export async function hookPrompts(ctx: Context, bridge: Bridge, lists: Lists): Promise<void> {
  await hookPrompt(ctx, bridge, lists);
  await hookRequest(ctx, bridge, lists);
  await ctx.session.hook("compaction", async ({ sessionID, system }) => {
    const instructions = await beginCompaction(bridge, await bridge.session(sessionID));
    const last = system.at(-1);
    if (last && instructions.length > 0)
      system[system.length - 1] = { ...last, text: [last.text, ...instructions].join("\n\n") };
  });
  await ctx.session.hook("experimental.idle", async ({ sessionID }) => {
    const session = await bridge.session(sessionID);
    const continuation = await stopTurn(bridge, session, await lastAnswer(ctx, sessionID));
    await (continuation === undefined ? restoreModel(ctx, session) : bridge.port.wake(session, continuation));
  });
}
