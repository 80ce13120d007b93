// All that is remembered about a session. It lives here so that a restart of the daemon loses none of it.
import { HIDDEN_SESSION_PREFIX } from "../../protocol/hidden-session.ts";
import type { Outcome, SessionState, ToolCall } from "../../protocol/session.ts";
import type { HostPort } from "./port.ts";

/** A tool call between its start and its result. */
export interface OpenCall {
  /** With the input that the hooks agreed to. */
  call: ToolCall;
  outcome: Outcome;
  startedAt: number;
  /** The user has been asked about it. */
  isAsked?: boolean;
  /** Its shell has been given the session's variables. */
  hasShell?: boolean;
}

/** What a session shares with its subagents. */
export type Family = Pick<
  SessionState,
  "invoked" | "spent" | "allowedTools" | "disallowedTools" | "shellEnv" | "promptId"
>;

export interface Session {
  readonly id: string;
  readonly directory: string;
  readonly parent?: Session;
  readonly rootId: string;
  readonly family: Family;
  /** One of ocb's own. It can only read, and fires no hooks. */
  readonly isHidden: boolean;
  hasHistory: boolean;
  /** Its start event has been answered. */
  isStarted: boolean;
  /** From a prompt until the Stop hooks let the turn end. */
  isBusy: boolean;
  turnStartedAt?: number;
  agent?: string;
  model?: string;
  revision: number;
  continuations: number;
  isContinued: boolean;
  /** Aborts the hooks that the current turn is waiting for. */
  turn: AbortController;
  /** Ends the turn at its next model request. */
  halt?: string;
  calls: OpenCall[];
  /** Context that waits for the next prompt or tool result. */
  pending: string[];
  /** Some of `pending` must reach the model even if the turn would end. */
  mustWake: boolean;
  /** Context from the last compaction, which has no message to join and so joins the system prompt. */
  standing: string[];
  compaction?: { trigger: "auto" | "manual"; finished?: Promise<Outcome> };
  idleTimer?: NodeJS.Timeout;
}

const MAX_SESSIONS = 5000;

/** On the process, because a host that reloads its plugins makes a new instance of this module. */
const shared = globalThis as { ocbSessions?: Map<string, Session> };
shared.ocbSessions ??= new Map();
export const sessions = shared.ocbSessions;

export async function sessionOf(id: string, directory: string, port: HostPort): Promise<Session> {
  const known = sessions.get(id);
  if (known) return known;
  const { parentId, title, agent, hasHistory } = await port.describe(id);
  const parent = parentId ? await sessionOf(parentId, directory, port) : undefined;
  const session: Session = sessions.get(id) ?? {
    id,
    directory,
    parent,
    rootId: parent?.rootId ?? id,
    family: parent?.family ?? { invoked: [], spent: [], allowedTools: [], disallowedTools: [], shellEnv: {} },
    isHidden: Boolean(title?.startsWith(HIDDEN_SESSION_PREFIX)),
    hasHistory,
    isStarted: false,
    isBusy: false,
    agent,
    // Differs from any that an earlier process gave the daemon.
    revision: Date.now(),
    continuations: 0,
    isContinued: false,
    turn: new AbortController(),
    calls: [],
    pending: [],
    mustWake: false,
    standing: [],
  };
  sessions.set(id, session);
  if (sessions.size > MAX_SESSIONS) sessions.delete([...sessions.values()].find(({ isBusy }) => !isBusy)?.id ?? "");
  return session;
}

export function stateOf(session: Session): SessionState {
  const { id, rootId, agent, model, revision, continuations, isContinued, family } = session;
  return { id, rootId, agent, model, revision, continuations, isContinued, ...family };
}

export function addState({ family }: Session, { shellEnv, ...lists }: NonNullable<Outcome["state"]>): void {
  Object.assign(family.shellEnv, shellEnv);
  for (const key of ["invoked", "spent", "allowedTools", "disallowedTools"] as const) {
    const added = lists[key] ?? [];
    family[key] = [...family[key].filter((value) => !added.includes(value)), ...added];
  }
}

export function takePending(session: Session): string[] {
  session.mustWake = false;
  return session.pending.splice(0);
}
