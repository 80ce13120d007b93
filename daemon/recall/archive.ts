// One database with its side file: answers requests, and recovers from whatever happens to the side file.
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";
import { sqliteCode } from "../state/sqlite.ts";
import { Mirror, type OnProgress } from "./mirror.ts";
import { OutsideProject, runQuery } from "./queries.ts";
import { MissingDatabaseError, Reader } from "./reader.ts";
import { renderResult } from "./render.ts";
import type { RecallReply, RecallRequest } from "./request.ts";
import { openSideFile, removeSideFile } from "./side-file.ts";

/** Failures of the machine, which a new file would meet as well. */
const NOT_DAMAGE = /^(E[A-Z]+$|SQLITE_(BUSY|LOCKED|FULL|NOMEM|CANTOPEN|READONLY))/;

export class Archive {
  private readonly reader: Reader;
  private mirror?: Mirror;

  constructor(
    database: string,
    private readonly sideFile: string,
  ) {
    this.reader = new Reader(database);
  }

  answer(request: RecallRequest, onProgress: OnProgress = () => {}): RecallReply {
    try {
      const { reader } = this;
      const catalog = reader.catalog();
      const result = this.withMirror((mirror) => {
        mirror.compareWith(catalog);
        return runQuery({ ...request, reader, mirror, catalog, onProgress });
      });
      return request.caller ? { text: renderResult(result, request.query) } : { result };
    } catch (error) {
      if (error instanceof OutsideProject) return { outside: error.reach };
      // Whoever deletes the database means its text to be gone.
      if (error instanceof MissingDatabaseError) this.discardSideFile();
      throw error;
    }
  }

  /** Does a slice of the work that answers have left, and says whether there was any. */
  step(): boolean {
    try {
      if (!this.mirror?.side.isInPlace() || !this.mirror.hasWork()) return false;
      this.withMirror((mirror) => mirror.step());
      return true;
    } catch {
      // No answer depends on this work, and a query that meets the same failure reports it.
      return false;
    }
  }

  /** Lets go of OpenCode's database until the next request. */
  rest(): void {
    this.reader.close();
  }

  close(): void {
    this.rest();
    this.closeMirror();
  }

  private withMirror<Result>(work: (mirror: Mirror) => Result, isRebuilt = false): Result {
    try {
      if (!this.mirror?.side.isInPlace()) this.closeMirror();
      this.mirror ??= new Mirror(this.reader, openSideFile(this.sideFile));
      return work(this.mirror);
    } catch (error) {
      if (error instanceof UserError || error instanceof OutsideProject) throw error;
      if (isRebuilt || NOT_DAMAGE.test(sqliteCode(error))) {
        throw new UserError(`The recall index ${this.sideFile} cannot be used (${messageOf(error)}).`);
      }
      this.discardSideFile();
      return this.withMirror(work, true);
    }
  }

  private discardSideFile(): void {
    this.closeMirror();
    removeSideFile(this.sideFile);
  }

  private closeMirror(): void {
    this.mirror?.side.database.close();
    this.mirror = undefined;
  }
}
