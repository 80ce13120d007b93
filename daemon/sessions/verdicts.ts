// Lets the TUI wait for the hooks: before it approves a request by itself, and before it continues an idle session.
// The TUI and the shim hear of the same event separately, so either may come first.
import { EventEmitter, once } from "node:events";
import { Recent } from "./recent.ts";

const SHIM_DEADLINE_MS = 10_000;

const arrivals = new EventEmitter().setMaxListeners(0);
const approvals = new Recent<Promise<boolean>>(200);
/** A promise of whether the next turn is free, or what the session is doing until there is one. */
const turns = new Recent<Promise<boolean> | "running" | "continued">(1000);

async function arrival(key: string): Promise<boolean> {
  try {
    await once(arrivals, key, { signal: AbortSignal.timeout(SHIM_DEADLINE_MS) });
    return true;
  } catch {
    return false;
  }
}

export function recordApprovable(
  session: string,
  call: string,
  permission: string,
  isApprovable: Promise<boolean>,
): void {
  const key = `${session}\0${call}\0${permission}`;
  approvals.set(
    key,
    isApprovable.catch(() => false),
  );
  arrivals.emit(key);
}

/** Without the shim's word, nothing is approved. */
export async function isApprovable(session: string, call: string, permission: string): Promise<boolean> {
  const key = `${session}\0${call}\0${permission}`;
  if (!approvals.get(key)) await arrival(key);
  return approvals.get(key) ?? false;
}

export function markRunning(session: string): void {
  turns.set(session, "running");
}

export function markStopping(session: string, verdict: Promise<boolean>): void {
  const isFree = verdict.catch(() => true);
  turns.set(session, isFree);
  arrivals.emit(session, isFree);
  void isFree.then((free) => {
    if (!free && turns.get(session) === isFree) turns.set(session, "continued");
  });
}

export async function isNextTurnFree(session: string): Promise<boolean> {
  if (typeof turns.get(session) === "string") await arrival(session);
  const turn = turns.get(session);
  return typeof turn === "object" ? turn : turn !== "continued";
}
