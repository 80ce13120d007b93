// The six queries, over one catalog and the side file.
import type {
  RecalledMessage,
  RecalledSession,
  RecallInput,
  RecallResult,
  ResultOf,
  Role,
} from "../../protocol/recall.ts";
import { UserError } from "../errors.ts";
import { type Catalog, lineage, type Session } from "./catalog.ts";
import type { Mirror, OnProgress } from "./mirror.ts";
import type { Reader } from "./reader.ts";
import type { RecallRequest } from "./request.ts";
import { isProjectOnly, reachOutside, type Selectors, selectSessions } from "./scope.ts";
import { findMatches } from "./search.ts";
import { fold } from "./text.ts";
import { parsePeriod } from "./time.ts";
import type { StoredSession } from "./writes.ts";

export interface View extends RecallRequest {
  reader: Reader;
  mirror: Mirror;
  catalog: Catalog;
  onProgress: OnProgress;
}

/** The model needs the user's consent first. Nothing has been read. */
export class OutsideProject extends Error {
  constructor(readonly reach: string) {
    super(reach);
  }
}

/** A session that is up to date in the side file. Its messages from `cutOff` on are left out. */
interface OpenSession {
  session: Session;
  stored: StoredSession;
  cutOff: number;
}

const NO_CUT_OFF = Number.MAX_SAFE_INTEGER;

function select({ catalog, context, caller }: View, selectors: Selectors): Session[] {
  const sessions = selectSessions(catalog, selectors, context);
  const needsCheck = caller && !caller.mayLeaveProject && !isProjectOnly(selectors);
  const reach = needsCheck ? reachOutside(catalog, sessions, context.directory) : undefined;
  if (reach !== undefined) throw new OutsideProject(reach);
  return sessions;
}

/** The running turn starts at the question that is being answered. A subagent also answers that of each parent. */
function runningTurn({ reader, mirror, caller }: View, { key }: StoredSession): number {
  const calledAt = (caller && reader.locateMessage(caller.message)?.time) ?? Number.POSITIVE_INFINITY;
  const question = mirror.prepare<number>(
    "SELECT position FROM messages WHERE session = ? AND role = 'user' AND time <= ? ORDER BY position DESC LIMIT 1",
  );
  return question.pluck().get(key, calledAt) ?? NO_CUT_OFF;
}

function open(view: View, sessions: Session[]): OpenSession[] {
  const running = view.caller ? lineage(view.catalog.sessions, view.caller.session) : [];
  return view.mirror.copy(sessions, view.onProgress).map((stored, index) => {
    const session = sessions[index] as Session;
    return { session, stored, cutOff: running.includes(session) ? runningTurn(view, stored) : NO_CUT_OFF };
  });
}

function openOne(view: View, session: string): OpenSession {
  return open(view, select(view, { session }))[0] as OpenSession;
}

function describe({ mirror }: View, { session, stored, cutOff }: OpenSession): RecalledSession {
  const { id, title, directory, parent, time } = session;
  const counts = mirror
    .prepare(
      `SELECT count(*) FILTER (WHERE role = 'user') AS user, count(*) FILTER (WHERE role = 'assistant') AS assistant
       FROM messages WHERE session = ? AND position < ?`,
    )
    .get(stored.key, cutOff) as Record<Role, number>;
  return { id, title, directory, parent: parent ?? undefined, time, ...counts };
}

function listSessions(view: View, input: RecallInput<"list">): ResultOf<"sessions"> {
  const { since, until } = parsePeriod(input, Date.now());
  const title = fold(input.title ?? "");
  const matching = select(view, input)
    .filter(({ time, parent }) => time >= since && time <= until && (input.children || !parent))
    .filter((session) => !title || fold(session.title).includes(title))
    .sort((a, b) => b.time - a.time || (a.id < b.id ? -1 : 1));
  const end = input.offset + input.limit;
  return {
    kind: "sessions",
    sessions: open(view, matching.slice(input.offset, end)).map((opened) => describe(view, opened)),
    nextOffset: matching.length > end ? end : undefined,
    isProjectOnly: isProjectOnly(input),
  };
}

function searchSessions(view: View, input: RecallInput<"search">): ResultOf<"hits"> {
  const period = parsePeriod(input, Date.now());
  const opened = open(view, select(view, input));
  const end = input.offset + input.limit;
  const search = {
    ...period,
    query: input.query,
    role: input.role,
    sessions: opened.map(({ stored }) => stored),
    cutOffs: new Map(
      opened.filter(({ cutOff }) => cutOff < NO_CUT_OFF).map(({ stored, cutOff }) => [stored.key, cutOff]),
    ),
    count: end + 1,
  };
  // One snapshot, in case another process moves messages from the backlog into the index meanwhile.
  const matches = view.mirror.side.database.transaction(findMatches)(view.mirror.prepare, search);
  const sessionsByKey = new Map(opened.map(({ stored, session }) => [stored.key, session]));
  const titles: Record<string, string> = {};
  const hits = matches.slice(input.offset, end).map(({ session, message, role, time, snippet }) => {
    const { id, title } = sessionsByKey.get(session) as Session;
    titles[id] = title;
    return { session: id, message, role, time, snippet };
  });
  const nextOffset = matches.length > end ? end : undefined;
  return {
    kind: "hits",
    hits,
    titles,
    nextOffset,
    isProjectOnly: isProjectOnly(input),
    isIndexing: view.mirror.hasWork(),
  };
}

function readPage(
  view: View,
  opened: OpenSession,
  page: Omit<RecallInput<"messages">, "session">,
): ResultOf<"messages"> {
  const { role = null, order, limit, offset } = page;
  const rows = view.mirror
    .prepare<Omit<RecalledMessage, "parts"> & { parts: string }>(
      `SELECT id, role, time, parts FROM messages CROSS JOIN bodies USING (key)
       WHERE session = :session AND position < :cutOff AND (:role IS NULL OR role = :role)
       ORDER BY position ${order === "desc" ? "DESC" : "ASC"} LIMIT :limit OFFSET :offset`,
    )
    .all({ session: opened.stored.key, cutOff: opened.cutOff, role, limit, offset });
  const session = describe(view, opened);
  const total = role ? session[role] : session.user + session.assistant;
  const messages = rows.map((row) => ({ ...row, parts: JSON.parse(row.parts) }));
  return { kind: "messages", session, messages, nextOffset: total > offset + limit ? offset + limit : undefined };
}

function readAround(view: View, { message, before, after }: RecallInput<"context">): ResultOf<"messages"> {
  const session = view.reader.locateMessage(message)?.session ?? "";
  const opened = view.catalog.sessions.has(session) ? openOne(view, session) : undefined;
  const positions = view.mirror.prepare<number>("SELECT position FROM messages WHERE session = ? AND id = ?").pluck();
  const position = opened && positions.get(opened.stored.key, message);
  if (!opened || position === undefined || position >= opened.cutOff) {
    throw new UserError(
      `There is no message ${JSON.stringify(message)} with text to recall. Take an id (msg_…) from a search or from a session's messages.`,
    );
  }
  const offset = Math.max(0, position - before);
  return readPage(view, opened, { order: "asc", offset, limit: position - offset + 1 + after });
}

export function runQuery(view: View): RecallResult {
  const { query } = view;
  switch (query.kind) {
    case "list":
      return listSessions(view, query);
    case "search":
      return searchSessions(view, query);
    case "messages":
    case "transcript":
      return readPage(view, openOne(view, query.session), query);
    case "message":
      return readAround(view, { message: query.message, before: 0, after: 0 });
    case "context":
      return readAround(view, query);
  }
}
