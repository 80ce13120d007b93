// 1.x's events: permission requests, and the ways in which a turn ends. None of these is awaited by the host.
import type { Bridge } from "../core/bridge.ts";
import { answerRequest } from "../core/calls.ts";
import { type Session, sessions } from "../core/session.ts";
import { abortTurn, endSession, finishCompaction, stopTurn } from "../core/turns.ts";
import { type HostError, lastText, type Message } from "./api.ts";
import { ASK_COMMAND } from "./config.ts";
import type { Port } from "./port.ts";
import { isRun, printAnswer, runApprovesAll } from "./run-mode.ts";
import { findCall } from "./tools.ts";
import { type Track, trackOf } from "./track.ts";

export interface HostEvent {
  type: string;
  properties: {
    id?: string;
    sessionID?: string;
    permission?: string;
    patterns?: string[];
    tool?: { callID: string };
    reply?: string;
    error?: HostError;
  };
}

/** `run` has stopped listening, so nobody else will answer a request or print an answer. */
let isRunOver = false;

function endingFor(error: HostError | undefined): Track["ending"] {
  if (!error || error.name === "MessageAbortedError") return {};
  return { error: { message: error.data?.message ?? error.name, status: error.data?.statusCode } };
}

/** Runs the stop hooks, and each continuation that they ask for. Resolves to the model's final text. */
export async function finishTurn(bridge: Bridge, port: Port, session: Session, firstText: string): Promise<string> {
  const track = trackOf(session);
  let text = firstText;
  for (;;) {
    track.messages = undefined;
    if (track.ending) break;
    const continuation = await stopTurn(bridge, session, text);
    if (continuation === undefined) return text;
    if (track.ending) break;
    const answer = await port.wake(session, continuation);
    if (answer.info.error) track.ending = endingFor(answer.info.error);
    text = lastText(answer);
    if (isRunOver && !session.parent) printAnswer(session.id, text);
  }
  const { error } = track.ending;
  track.ending = undefined;
  await abortTurn(bridge, session, error);
  return text;
}

/** At the idle event, or at the next prompt if that comes first. */
export async function removeRefusedCompaction(port: Port, session: Session): Promise<void> {
  const track = trackOf(session);
  const remove = async (): Promise<void> => {
    const [last] = await port.api<Message[]>("GET", `/session/${session.id}/message?limit=1`);
    if (last?.parts.some(({ type }) => type === "compaction"))
      await port.api("DELETE", `/session/${session.id}/message/${last.info.id}`);
    track.hasRefusedCompaction = false;
  };
  // 1.x refuses while the session is busy, and the next idle tries again.
  track.removing ??= remove()
    .catch(() => {})
    .then(() => {
      track.removing = undefined;
    });
  await track.removing;
}

function settle(bridge: Bridge, port: Port, session: Session): Promise<void> {
  const track = trackOf(session);
  track.stopping ??= finishTurn(bridge, port, session, track.lastText)
    .catch(() => abortTurn(bridge, session))
    .then(() => {
      track.stopping = undefined;
    });
  return track.stopping;
}

/** `run` exits when this resolves. Its continuations run in a second instance that the host starts for them. */
export async function finishRun(bridge: Bridge, port: Port): Promise<void> {
  isRunOver = true;
  const roots = [...sessions.values()].filter(({ isBusy, parent }) => isBusy && !parent);
  await Promise.all(roots.map((session) => settle(bridge, port, session)));
}

async function onIdle(bridge: Bridge, port: Port, session: Session): Promise<void> {
  const track = trackOf(session);
  if (session.compaction && !session.compaction.finished) session.compaction = undefined;
  const { turnStartedAt } = session;
  if (track.hasRefusedCompaction) await removeRefusedCompaction(port, session);
  // An earlier turn's hooks may still be running, or this may be the end of a continuation that they asked for.
  if (track.stopping) await track.stopping;
  if (session.turnStartedAt !== turnStartedAt) return;
  // A subagent that ends well is finished by whoever started it, which needs its last word.
  const isForOthers = (session.parent || isRun) && !track.ending;
  if (session.isBusy && !isForOthers) await settle(bridge, port, session);
}

async function onRequest(
  bridge: Bridge,
  port: Port,
  session: Session,
  request: HostEvent["properties"],
): Promise<void> {
  const open = findCall(session, request.tool?.callID);
  const isHookAsk = Boolean(open?.outcome.ask && request.patterns?.some((pattern) => pattern.startsWith(ASK_COMMAND)));
  if (open && isHookAsk) open.isAsked = true;
  const isUnasked = Boolean(open?.outcome.ask && !open.isAsked && open.call.tool === request.permission);
  let answer = open
    ? await answerRequest(bridge, session, open, request.permission ?? "", isHookAsk || isUnasked)
    : "ask";
  if (answer === "ask" && isRunOver)
    answer = runApprovesAll ? "allow" : { denial: "Nobody is there to approve this call." };
  if (answer === "ask") return;
  const body = answer === "allow" ? { reply: "once" } : { reply: "reject", message: answer.denial };
  await port.api("POST", `/permission/${request.id}/reply`, body);
}

export async function onEvent(bridge: Bridge, port: Port, { type, properties }: HostEvent): Promise<void> {
  const session = sessions.get(properties?.sessionID ?? "");
  if (session) {
    const track = trackOf(session);
    if (type === "permission.asked") await onRequest(bridge, port, session, properties);
    // A rejection ends the turn unless it carries a message, and then the next request clears this.
    if (type === "permission.replied" && properties.reply === "reject") track.ending = {};
    if (type === "session.error" && session.isBusy) track.ending = endingFor(properties.error);
    if (type === "session.compacted") await finishCompaction(bridge, session, async () => track.lastText);
    if (type === "session.idle") await onIdle(bridge, port, session);
    if (type === "session.deleted") await endSession(bridge, session, "other").then(() => sessions.delete(session.id));
  }
  if (type === "session.idle") await port.reloadIfIdle();
}
