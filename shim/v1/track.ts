// What only 1.x makes the shim remember about a session, because it reports these things apart from their use.
import type { EventOf } from "../../protocol/session.ts";
import type { Session } from "../core/session.ts";
import type { Message } from "./api.ts";

export interface Track {
  /** The command whose prompt comes next. */
  command?: { name: string; arguments: string };
  variant?: string;
  /** Those of the turn's last model request. */
  messages?: Message[];
  lastText: string;
  /** Model requests since the last prompt. */
  steps: number;
  /** Why the turn is ending early: an error, or without one an interruption. */
  ending?: { error?: EventOf<"abort">["error"] };
  /** The Stop hooks are running, or a continuation of theirs is. */
  stopping?: Promise<void>;
  /** Text for failed calls, whose results 1.x lets no hook change, by call id. */
  additions: Map<string, string>;
  /** The real text of a forked command, which must not pass through 1.x's own `@` expansion. */
  forkText?: string;
  /** A compaction that a hook refused, which 1.x would otherwise try again at every prompt. */
  hasRefusedCompaction?: boolean;
  removing?: Promise<void>;
}

const tracks = new WeakMap<Session, Track>();

export function trackOf(session: Session): Track {
  const track = tracks.get(session) ?? { lastText: "", steps: 0, additions: new Map() };
  tracks.set(session, track);
  return track;
}
