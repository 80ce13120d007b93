import type { EventOf, SessionEvent } from "../../protocol/session.ts";
import { currentProject, projectForHooks } from "../index/open-projects.ts";
import type { Handler } from "../server/exchange.ts";
import { onAfterTool } from "./after-tool.ts";
import { onConfirm, onPermission } from "./approval.ts";
import { onBeforeTool } from "./before-tool.ts";
import {
  onAbort,
  onAfterCompact,
  onBeforeCompact,
  onEnd,
  onIdle,
  onStart,
  onStop,
  onSubagentStart,
} from "./lifecycle.ts";
import { Occasion } from "./occasion.ts";
import { onPrompt } from "./prompt.ts";

type EventHandler<Type extends SessionEvent["type"]> = (event: EventOf<Type>, occasion: Occasion) => Promise<void>;

const HANDLERS: { [Type in SessionEvent["type"]]: EventHandler<Type> } = {
  start: onStart,
  end: onEnd,
  prompt: onPrompt,
  subagentStart: onSubagentStart,
  beforeTool: onBeforeTool,
  afterTool: onAfterTool,
  permission: onPermission,
  confirm: onConfirm,
  stop: onStop,
  abort: onAbort,
  idle: onIdle,
  beforeCompact: onBeforeCompact,
  afterCompact: onAfterCompact,
};

export const serveEvent: Handler<"event"> = async ({ context, session, event }, exchange) => {
  const readsComponents =
    event.type === "start" || event.type === "prompt" || ("call" in event && event.call.tool === "skill");
  const project = await (readsComponents ? currentProject(context) : projectForHooks(context));
  const occasion = new Occasion(context, session, project, exchange);
  await (HANDLERS[event.type] as EventHandler<SessionEvent["type"]>)(event, occasion);
  return occasion.outcome;
};
