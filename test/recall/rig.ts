// Recall in this process, over a database in a temporary folder.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Archive } from "../../daemon/recall/archive.ts";
import type { RecallRequest } from "../../daemon/recall/request.ts";
import { type RecallKind, type ResultOf, recallQuery } from "../../protocol/recall.ts";
import { type Layout, OpenCodeDatabase, type SessionFields } from "./opencode-database.ts";

/** Holds enough text that a search uses the trigrams rather than a scan. */
export const BALLAST = "0123456789".repeat(110_000);

export class Rig {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "ocb-recall-")));
  readonly file = join(this.root, "opencode.db");
  readonly sideFile = join(this.root, "cache/side.db");
  readonly project = this.repository("project");
  readonly database: OpenCodeDatabase;
  archive = new Archive(this.file, this.sideFile);
  directory = this.project;

  constructor(...layouts: Layout[]) {
    this.database = new OpenCodeDatabase(this.file, layouts);
    onTestFinished(() => {
      this.archive.close();
      this.database.sql.close();
      rmSync(this.root, { recursive: true });
    });
  }

  repository(name: string) {
    mkdirSync(join(this.root, name, ".git"), { recursive: true });
    return join(this.root, name);
  }

  /** A session whose messages alternate between the user and the assistant. */
  session(texts: string[], fields: Partial<SessionFields> = {}) {
    const id = this.database.addSession({ directory: this.project, ...fields });
    const messages = texts.map((text, index) => this.database.addMessage(id, index % 2 ? "assistant" : "user", text));
    return { id, messages };
  }

  answer(kind: RecallKind, input: object, caller?: RecallRequest["caller"]): any {
    const context = { directory: this.directory, env: { HOME: this.root } };
    return this.archive.answer({ context, query: recallQuery.parse({ kind, ...input }), caller });
  }

  /** What a model gets: the text, or what it has to ask for. */
  tool(kind: RecallKind, input: object = {}, caller: Partial<RecallRequest["caller"]> = {}): string {
    const reply = this.answer(kind, input, { session: "", message: "", mayLeaveProject: false, ...caller });
    return reply.text ?? `ask ${reply.outside}`;
  }

  list(input: object = {}) {
    return (this.answer("list", input).result as ResultOf<"sessions">).sessions;
  }

  titles(input: object = {}) {
    return this.list(input).map(({ title }) => title);
  }

  hits(query: string, input: object = {}) {
    return (this.answer("search", { query, ...input }).result as ResultOf<"hits">).hits;
  }

  snippets(query: string, input: object = {}) {
    return this.hits(query, input).map(({ snippet }) => snippet);
  }

  texts(kind: RecallKind, input: object) {
    return (this.answer(kind, input).result as ResultOf<"messages">).messages.flatMap(({ parts }) => parts);
  }

  finishIndexing() {
    this.list();
    while (this.archive.step());
  }

  /** As when the recall process has exited and starts again. */
  restart() {
    this.archive.close();
    this.archive = new Archive(this.file, this.sideFile);
  }

  sideFileHolds(text: string) {
    const files = [this.sideFile, `${this.sideFile}-wal`].filter((file) => existsSync(file));
    return files.some((file) => readFileSync(file).includes(text));
  }
}
