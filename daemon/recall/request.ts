// What the daemon and the recall process say to each other.
import type { ClientContext } from "../../protocol/context.ts";
import type { RecallQuery, RecallResult } from "../../protocol/recall.ts";

export interface RecallRequest {
  context: ClientContext;
  query: RecallQuery;
  /** Set when a model asks, from within this assistant message. It gets text, and the CLI gets data. */
  caller?: { session: string; message: string; mayLeaveProject: boolean };
}

/** `outside` names what the model would read beyond its project, had the user agreed. */
export type RecallReply = { result: RecallResult } | { text: string } | { outside: string };

export interface ToChild {
  id: number;
  request: RecallRequest;
}

export type FromChild =
  | { type: "reply"; id: number; reply: RecallReply }
  | { type: "error"; id: number; message: string }
  | { type: "progress"; id: number; done: number; total: number }
  | { type: "idle" };
