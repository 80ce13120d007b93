// Which sessions OpenCode's database holds, each once. It reads no message.
import { HIDDEN_SESSION_PREFIX } from "../../protocol/hidden-session.ts";
import type { Prepare } from "./statements.ts";

export type Layout = "v1" | "v2";

export interface Session {
  id: string;
  layout: Layout;
  project: string;
  parent: string | null;
  directory: string;
  title: string;
  time: number;
  /** Differs whenever the conversation may. Times and rowids alone miss edits and deletions. */
  version: string;
}

export interface Project {
  id: string;
  worktree: string;
  name: string | null;
}

export interface Catalog {
  sessions: Map<string, Session>;
  projects: Project[];
}

export interface Schema {
  layouts: Layout[];
  tables: Set<string>;
}

export const SESSION_TABLES = { v1: "session", v2: "session_v2" } as const;

interface Row {
  json: string;
  session: Session;
  hasSequence: boolean;
}

type Columns = [string, string, string | null, string, string | null, number, number | null];

/** This runs after every commit, and one string crosses from the driver much faster than thousands of values. */
function selectRows(prepare: Prepare, layout: Layout, { tables }: Schema): string[] {
  // With no sequence numbers to compare, every session counts as changed by every commit.
  const sequence = tables.has("event_sequence")
    ? "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
    : "random()";
  const lines = prepare<string | null>(
    `SELECT group_concat(json_array(id, project_id, parent_id, directory, title, time_updated, ${sequence}), char(10))
     FROM ${SESSION_TABLES[layout]} s`,
  );
  return lines.pluck().get()?.split("\n") ?? [];
}

function parseRow(json: string, layout: Layout, identity: string): Row {
  const [id, project, parent, directory, title, time, sequence] = JSON.parse(json) as Columns;
  const version = `${identity} ${layout} ${time} ${sequence}`;
  const session = { id, layout, project, parent, directory, title: title ?? "", time, version };
  return { json, session, hasSequence: sequence !== null };
}

function isMigrated(prepare: Prepare, { layouts, tables }: Schema): boolean {
  if (layouts.length < 2 || !tables.has("kv")) return false;
  return Boolean(prepare(`SELECT 1 FROM kv WHERE key = 'migration.v1-v2' AND instr(value, '"completed"')`).get());
}

/** The session, then its parent, and so on. */
export function lineage(sessions: Map<string, Session>, id: string): Session[] {
  const found = new Set<Session>();
  for (let next = sessions.get(id); next && !found.has(next); next = sessions.get(next.parent ?? "")) found.add(next);
  return [...found];
}

function dropHidden(sessions: Map<string, Session>): void {
  const isHidden = ({ title }: Session): boolean => title.startsWith(HIDDEN_SESSION_PREFIX);
  const hidden = [...sessions.values()].filter((session) =>
    session.parent ? lineage(sessions, session.id).some(isHidden) : isHidden(session),
  );
  for (const { id } of hidden) sessions.delete(id);
}

/** `identity` tells the file from another that takes its place. A commit changes few rows, so the rest are kept. */
export function catalogReader(prepare: Prepare, identity: string): (schema: Schema) => Catalog {
  const rows: Record<Layout, Row[]> = { v1: [], v2: [] };
  return (schema) => {
    const sessions = new Map<string, Session>();
    const hasMigrated = isMigrated(prepare, schema);
    for (const layout of schema.layouts.toReversed()) {
      rows[layout] = selectRows(prepare, layout, schema).map((json, index) => {
        const known = rows[layout][index];
        if (known?.json !== json) return parseRow(json, layout, identity);
        // Each line holds on to the whole string that it was cut from.
        known.json = json;
        return known;
      });
      for (const { session, hasSequence } of rows[layout]) {
        const copy = sessions.get(session.id);
        // When 2.x deletes a session that it has migrated, the 1.x rows stay but the sequence number goes.
        const isDeleted = layout === "v1" && hasMigrated && !hasSequence;
        if (copy ? copy.time < session.time : !isDeleted) sessions.set(session.id, session);
      }
    }
    dropHidden(sessions);
    return { sessions, projects: prepare<Project>("SELECT id, worktree, name FROM project").all() };
  };
}
