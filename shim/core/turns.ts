// A session's turns: the prompt that starts one, each model request in it, and the ways in which it ends.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { RELOAD_COMMAND } from "../../protocol/host-names.ts";
import type { EventOf, Expansion, Outcome } from "../../protocol/session.ts";
import { shellWord } from "../../protocol/shell-word.ts";
import type { Bridge } from "./bridge.ts";
import { type Session, sessions, takePending } from "./session.ts";

export interface Admission {
  /** Why the prompt must not reach the model. */
  rejection?: string;
  context: string[];
  expansion?: Expansion;
}

/** As in Claude Code. */
const IDLE_NOTIFICATION_MS = 60_000;
const SERVER_WAIT_MS = 10_000;

/** 2.x would start the first turn without a server's tools, and neither host says how to log in to one. */
async function awaitServers(bridge: Bridge): Promise<void> {
  const ours = bridge.index?.servers ?? [];
  const giveUpAt = Date.now() + SERVER_WAIT_MS;
  while (ours.length > 0) {
    const status = await bridge.port.serverStatus();
    for (const { name } of ours.filter((server) => status.get(server.name) === "needs_auth")) {
      bridge.sayOnce("warning", `The MCP server ${name} needs a login. Run: opencode mcp auth ${shellWord(name)}`);
    }
    if (Date.now() > giveUpAt || !ours.some(({ name }) => status.get(name) === "pending")) return;
    await sleep(25);
  }
}

export async function endSession(bridge: Bridge, session: Session, reason: EventOf<"end">["reason"]): Promise<void> {
  clearTimeout(session.idleTimer);
  if (!session.isStarted || session.parent) return;
  session.isStarted = false;
  await bridge.trySend(session, { type: "end", reason });
}

export function endAllSessions(bridge: Bridge): Promise<unknown> {
  const own = [...sessions.values()].filter(({ directory }) => directory === bridge.context.directory);
  return Promise.all(own.map((session) => endSession(bridge, session, "other")));
}

/** No host announces that a session is opened, so it starts with its first prompt. */
async function startSession(bridge: Bridge, session: Session): Promise<void> {
  const cleared = session.hasHistory ? undefined : sessions.get(bridge.cleared ?? "");
  bridge.cleared = undefined;
  if (cleared) await endSession(bridge, cleared, "clear");
  const source = session.hasHistory ? "resume" : cleared ? "clear" : "startup";
  session.isStarted = true;
  const [outcome] = await Promise.all([
    bridge.trySend(session, { type: "start", source }),
    awaitServers(bridge).catch(() => {}),
  ]);
  session.isStarted = outcome !== undefined;
  session.pending.unshift(...(outcome?.context ?? []));
}

export function beginTurn(session: Session): void {
  clearTimeout(session.idleTimer);
  Object.assign(session, {
    isBusy: true,
    turnStartedAt: Date.now(),
    halt: undefined,
    continuations: 0,
    isContinued: false,
  });
  session.revision++;
}

export async function admitPrompt(
  bridge: Bridge,
  session: Session,
  prompt: Omit<EventOf<"prompt">, "type">,
): Promise<Admission> {
  const name = prompt.command?.name ?? /^\/(\S+)/.exec(prompt.text)?.[1];
  beginTurn(session);
  if (name === RELOAD_COMMAND && !session.parent) {
    await bridge.port.reload();
    return { rejection: "ocb reloads its plugins as soon as no turn is running.", context: [] };
  }
  if (session.parent || session.isHidden) {
    const outcome = await bridge.trySend(session, { type: "subagentStart" });
    return { context: outcome?.context ?? [] };
  }
  Object.assign(session.family, { promptId: undefined, allowedTools: [], disallowedTools: [] });
  if (!session.isStarted) await startSession(bridge, session);
  session.hasHistory = true;
  session.family.promptId = randomUUID();

  const wasOurs = bridge.index?.commands.some((command) => command.name === name) || prompt.command !== undefined;
  const outcome = await bridge.trySend(session, { type: "prompt", ...prompt });
  if (outcome && outcome.revision !== bridge.index?.revision) await bridge.refresh();
  const cause = outcome
    ? "its plugin is no longer enabled"
    : "the ocb daemon is not answering. Run `ocb-daemon start` in a terminal";
  const isLost = wasOurs && !outcome?.expansion && !outcome?.halt;
  const rejection = outcome?.block ?? (isLost ? `/${name} did not run: ${cause}.` : undefined);
  if (rejection) return { rejection, context: [] };
  return { context: [...takePending(session), ...(outcome?.context ?? [])], expansion: outcome?.expansion };
}

/** Call before each model request of a turn. Throws when a hook has ended the turn. */
export function beginStep(session: Session): void {
  session.revision++;
  if (session.halt) throw new Error(session.halt);
}

/** What joins the first system message. */
export function systemText({ index }: Bridge, session: Session, hasSkillTool: boolean): string {
  if (session.isHidden) return "";
  const texts = [
    index?.instructions,
    !session.parent && index?.outputStyle,
    hasSkillTool && index?.catalogue,
    ...session.standing,
  ];
  return texts
    .filter(Boolean)
    .map((text) => `\n\n${text}`)
    .join("");
}

function rest(bridge: Bridge, session: Session): void {
  Object.assign(session, { isBusy: false, halt: undefined, calls: [] });
  if (session.parent) return;
  clearTimeout(session.idleTimer);
  session.idleTimer = setTimeout(() => void bridge.trySend(session, { type: "idle" }), IDLE_NOTIFICATION_MS).unref();
}

/** The model has finished. Resolves to text with which the turn must go on, if any. */
export async function stopTurn(bridge: Bridge, session: Session, lastText: string): Promise<string | undefined> {
  session.revision++;
  const { turnStartedAt } = session;
  const outcome = await bridge.trySend(session, { type: "stop", lastText });
  // 1.x is idle while the hooks run, so the user may have begun another turn, which then hears what they said.
  if (session.turnStartedAt !== turnStartedAt) return void session.pending.push(...[outcome?.block ?? []].flat());
  if (!outcome?.block && !session.mustWake) return void rest(bridge, session);
  session.continuations++;
  session.isContinued ||= Boolean(outcome?.block);
  return [...takePending(session), outcome?.block ?? []].flat().join("\n\n");
}

/** The turn ended early. A halt of our own is no failure of the model's. */
export async function abortTurn(bridge: Bridge, session: Session, error?: EventOf<"abort">["error"]): Promise<void> {
  const wasHalted = session.halt !== undefined;
  session.turn.abort();
  session.turn = new AbortController();
  if (!session.isBusy) return;
  session.revision++;
  rest(bridge, session);
  await bridge.trySend(session, { type: "abort", error: wasHalted ? undefined : error });
}

/** Resolves to extra instructions for the summary. Throws when a hook forbids the compaction. */
export async function beginCompaction(bridge: Bridge, session: Session): Promise<string[]> {
  // 2.x does not say why it compacts, and only the automatic kind happens inside a turn.
  const trigger = session.isBusy ? "auto" : "manual";
  session.revision++;
  const outcome = await bridge.trySend(session, { type: "beforeCompact", trigger });
  if (outcome?.block) throw new Error(outcome.block);
  session.compaction = { trigger };
  return outcome?.context ?? [];
}

/** Runs the hooks once, however many of a host's signals call it. */
export async function finishCompaction(
  bridge: Bridge,
  session: Session,
  summary: () => Promise<string>,
): Promise<Outcome> {
  const { compaction } = session;
  if (!compaction) return {};
  compaction.finished ??= summary().then(async (text) => {
    session.revision++;
    const outcome =
      (await bridge.trySend(session, { type: "afterCompact", trigger: compaction.trigger, summary: text })) ?? {};
    session.standing = outcome.context ?? [];
    return outcome;
  });
  return compaction.finished;
}
