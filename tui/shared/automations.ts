// This window's view of the queue and goal of the session on screen. The daemon owns both.
import { createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import type { Automation, Change } from "../../protocol/automation.ts";
import type { Host } from "../host/host.ts";
import type { DaemonLink } from "./daemon-link.ts";

export interface Automations {
  /** Undefined until it is loaded, so that nothing acts on a guess. */
  current(): Automation | undefined;
  change(session: string, change: Change): Promise<void>;
  /** Resolves once the daemon knows of every turn that failed or was interrupted. */
  reportHalts(): Promise<void>;
}

const HALT_REASONS = { failed: "The last turn failed.", interrupted: "The last turn was interrupted." };
const LIVENESS_CHECK_MS = 5000;

const ignore = (): void => {};

export function createAutomations(host: Host, daemon: DaemonLink): Automations {
  const session = createMemo(host.session);
  const [loaded, setLoaded] = createSignal<{ session: string; state: Automation }>();
  const current = createMemo(() => (loaded()?.session === session() ? loaded()?.state : undefined));
  const halts = new Map<string, string>();
  let reporting = Promise.resolve();
  let loads = 0;

  async function load(): Promise<void> {
    const [wanted, thisLoad] = [session(), ++loads];
    if (!wanted) return;
    // A daemon that is down is asked again when the connection returns.
    const state = await daemon.query("automation", { session: wanted }, { neverStart: true }).catch(() => undefined);
    if (state && thisLoad === loads) setLoaded({ session: wanted, state });
  }

  async function change(changed: string, change: Change): Promise<void> {
    await daemon.call("changeAutomation", { session: changed, change }, { repeatable: change.type === "add" });
    if (!daemon.isConnected()) await daemon.loadSettings();
    await load();
  }

  /** One at a time, so that a halt is reported once and never lands after the user has resumed. */
  function reportHalts(): Promise<void> {
    reporting = reporting.catch(ignore).then(async () => {
      for (const [halted, reason] of halts) {
        await daemon.query(
          "changeAutomation",
          { session: halted, change: { type: "halt", reason } },
          { neverStart: true },
        );
        halts.delete(halted);
      }
    });
    return reporting;
  }

  host.onEvent((event) => {
    if (event.type === "deleted") change(event.session, { type: "forget" }).catch(ignore);
    if (event.type !== "turnEnded" || event.ending === "completed") return;
    halts.set(event.session, HALT_REASONS[event.ending]);
    // A halt that fails is kept, and reported before the next turn can start.
    reportHalts().catch(ignore);
  });
  daemon.onPush((push) => push.type === "automation" && push.session === session() && void load());
  createEffect(
    on([session, daemon.isConnected], ([shown, isConnected]) => {
      if (!isConnected) return;
      daemon.query("attend", { pid: process.pid, session: shown }, { neverStart: true }).catch(ignore);
      void load();
    }),
  );
  // A window that dies holding a claim announces nothing. The daemon notices when it is next asked.
  createEffect(() => {
    if (!current()?.claim) return;
    const timer = setTimeout(load, LIVENESS_CHECK_MS);
    onCleanup(() => clearTimeout(timer));
  });

  return { current, change, reportHalts };
}
