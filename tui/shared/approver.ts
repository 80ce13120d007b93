// Automatic approval, for auto-approve and Goal alike: once for each request, and only with the hooks' consent.
import type { Ask, Host } from "../host/host.ts";
import type { DaemonLink } from "./daemon-link.ts";

export interface Approver {
  /** `isStillWanted` is asked after the hooks, which may take long enough for the user to change their mind. */
  approve(ask: Ask, isStillWanted: () => boolean): void;
  /** Resolves to true if the request is being approved and that succeeds. */
  isApproved(id: string): Promise<boolean>;
}

export function createApprover(host: Host, daemon: DaemonLink): Approver {
  const underWay = new Map<string, Promise<boolean>>();

  async function decide(ask: Ask, isStillWanted: () => boolean): Promise<boolean> {
    const { session, call, permission } = ask;
    const { isApprovable } = await daemon.call("approvable", { session, call, permission }, { neverStart: true });
    if (!isApprovable || !isStillWanted()) return false;
    await host.sessions.approve(ask);
    return true;
  }

  return {
    approve(ask, isStillWanted) {
      if (ask.kind !== "permission" || underWay.has(ask.id)) return;
      // After any failure the request is either answered already or still on screen for the user.
      const decided = decide(ask, isStillWanted).catch(() => false);
      underWay.set(
        ask.id,
        decided.finally(() => underWay.delete(ask.id)),
      );
    },
    isApproved: async (id) => (await underWay.get(id)) ?? false,
  };
}
