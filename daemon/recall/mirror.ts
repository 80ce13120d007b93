// Keeps a side file equal to OpenCode's database. Text is copied when a query needs it; all else is left to `step`.
import type { Catalog, Session } from "./catalog.ts";
import type { Reader } from "./reader.ts";
import type { SideFile } from "./side-file.ts";
import type { Prepare } from "./statements.ts";
import {
  indexBacklog,
  purgeTrigrams,
  removeMessages,
  removeSessions,
  type StoredSession,
  storeSession,
} from "./writes.ts";

/** A query that arrives during background work waits for one of these. */
const SLICE_MS = 50;
const SLICE_BYTES = 256 * 1024;
const SLICE_PAGES = 500;

/** Fewer sessions are copied too quickly for progress to be worth showing. */
const PROGRESS_THRESHOLD = 50;

export type OnProgress = (done: number, total: number) => void;

export class Mirror {
  readonly prepare: Prepare;
  private stored = new Map<string, StoredSession>();
  private stale = new Set<Session>();
  private seen: { catalog?: Catalog; dataVersion?: unknown } = {};

  constructor(
    private readonly reader: Reader,
    readonly side: SideFile,
  ) {
    this.prepare = side.prepare;
  }

  /** Learns what has changed, and drops the sessions that are gone. */
  compareWith(catalog: Catalog): void {
    // This moves only when another process has written to the side file.
    const dataVersion = this.prepare("PRAGMA data_version").pluck().get();
    if (dataVersion !== this.seen.dataVersion) {
      const rows = this.prepare<StoredSession & { id: string }>("SELECT id, key, version, size FROM sessions").all();
      this.stored = new Map(rows.map((row) => [row.id, row]));
    } else if (catalog === this.seen.catalog) return;

    const { sessions } = catalog;
    this.stale = new Set([...sessions.values()].filter(({ id, version }) => this.stored.get(id)?.version !== version));
    const gone = [...this.stored.keys()].filter((id) => !sessions.has(id));
    if (gone.length > 0) {
      this.write(() => removeSessions(this.prepare, gone));
      for (const id of gone) this.stored.delete(id);
      this.eraseLog();
    }
    this.seen = { catalog, dataVersion };
  }

  /** Brings these sessions of the compared catalog up to date. */
  copy(sessions: Session[], onProgress?: OnProgress): StoredSession[] {
    const waiting = sessions.filter((session) => this.stale.has(session));
    const total = waiting.length;
    const report = total >= PROGRESS_THRESHOLD ? onProgress : undefined;
    while (waiting.length > 0) {
      this.copySlice(waiting);
      report?.(total - waiting.length, total);
    }
    return sessions.map(({ id }) => this.stored.get(id) as StoredSession);
  }

  hasWork(): boolean {
    return this.stale.size > 0 || this.hasRows("purge") || this.hasRows("backlog");
  }

  step(): void {
    if (this.stale.size > 0) this.copySlice([...this.stale]);
    else if (!this.hasRows("purge")) this.write(() => indexBacklog(this.prepare, SLICE_BYTES));
    else if (this.write(() => purgeTrigrams(this.prepare, SLICE_PAGES))) this.eraseLog();
  }

  private hasRows(table: string): boolean {
    return this.prepare(`SELECT 1 FROM ${table} LIMIT 1`).get() !== undefined;
  }

  /** Takes sessions off the list until the slice is over. */
  private copySlice(waiting: Session[]): void {
    const end = performance.now() + SLICE_MS;
    const copied = new Map<Session, ReturnType<typeof storeSession>>();
    const removed = this.write(() => {
      do {
        const session = waiting.pop() as Session;
        copied.set(session, storeSession(this.prepare, session, this.reader.conversation(session)));
      } while (waiting.length > 0 && performance.now() < end);
      const keys = [...copied.values()].flatMap(({ obsolete }) => obsolete);
      removeMessages(this.prepare, keys);
      return keys.length;
    });
    // Only now, since a slice that fails is rolled back whole.
    for (const [session, { stored }] of copied) {
      this.stored.set(session.id, stored);
      this.stale.delete(session);
    }
    if (removed > 0) this.eraseLog();
  }

  private write<Result>(work: () => Result): Result {
    return this.side.database.transaction(work).immediate();
  }

  /** Until then, the write-ahead log and the file's old pages still hold removed text. */
  private eraseLog(): void {
    this.side.database.pragma("wal_checkpoint(TRUNCATE)");
  }
}
