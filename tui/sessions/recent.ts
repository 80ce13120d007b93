// The list of recent sessions. Whether one is busy comes from the host's live state, and reloads nothing.

import { createEffect, createMemo, createSignal, on } from "solid-js";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import type { SessionSummary } from "../host/host.ts";

export interface Recent {
  /** Empty while the first load is under way. */
  state(): { sessions?: SessionSummary[]; error?: string };
  reload(): Promise<void>;
}

export function createRecent({ host, settings, onEvent }: FeatureContext): Recent {
  const [state, setState] = createSignal<ReturnType<Recent["state"]>>({});
  const limit = createMemo(() => settings().sessions.settings.recentSessions);
  let loads = 0;

  async function reload(): Promise<void> {
    const thisLoad = ++loads;
    const loaded = await host.sessions.recent(limit()).then(
      (sessions) => ({ sessions: sessions.toSorted((a, b) => b.updated - a.updated) }),
      (error) => ({ error: messageOf(error) }),
    );
    if (thisLoad === loads) setState(loaded);
  }

  createEffect(on([limit, createMemo(host.session)], reload));
  onEvent(({ type }) => (type === "listed" || type === "deleted") && reload());
  return { state, reload };
}
