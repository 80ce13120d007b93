// Approves the permission requests of the session family on screen, while its switch is on.

import { createEffect, createMemo, createSignal, on } from "solid-js";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import type { Sessions } from "../host/host.ts";

interface Family {
  root: string;
  members: string[];
  /** The family could not be loaded, so it is the one session alone. */
  isSolo: boolean;
}

export interface AutoApprove {
  isOn(): boolean;
  isSolo(): boolean;
  toggle(): Promise<void>;
}

async function rootOf(sessions: Sessions, session: string): Promise<string> {
  const parent = await sessions.parentOf(session);
  return parent ? rootOf(sessions, parent) : session;
}

async function withDescendants(sessions: Sessions, session: string): Promise<string[]> {
  const children = await sessions.childrenOf(session);
  return [session, ...(await Promise.all(children.map((child) => withDescendants(sessions, child)))).flat()];
}

export function createAutoApprove({ host, daemon, approver, toast, onEvent }: FeatureContext): AutoApprove {
  const session = createMemo(host.session);
  // Kept in memory alone: consent to run anything should not outlive the window that it was given in.
  const [switchedOn, setSwitchedOn] = createSignal<string[]>([]);
  const [loaded, setLoaded] = createSignal<Family>();
  const family = createMemo(() => (loaded()?.members.includes(session() ?? "") ? loaded() : undefined));
  const isOn = createMemo(() => switchedOn().includes(family()?.root ?? ""));
  let loading = Promise.resolve();

  async function load(): Promise<void> {
    const shown = session();
    if (!shown) return;
    try {
      const root = await rootOf(host.sessions, shown);
      setLoaded({ root, members: await withDescendants(host.sessions, root), isSolo: false });
    } catch (error) {
      if (!family()?.isSolo)
        toast("warning", `It covers this session only. Its family did not load: ${messageOf(error)}`);
      setLoaded({ root: family()?.root ?? shown, members: [shown], isSolo: true });
    }
  }

  /** One at a time, so that an older answer never replaces a newer one. */
  function refresh(): Promise<void> {
    loading = loading.then(load);
    return loading;
  }

  createEffect(on(session, () => switchedOn().length > 0 && refresh()));
  onEvent((event) => event.type === "asked" && isOn() && !family()?.members.includes(event.session) && refresh());
  createEffect(() => {
    if (!isOn() || !daemon.isConnected()) return;
    for (const ask of family()?.members.flatMap(host.sessions.asks) ?? []) {
      approver.approve(ask, () => isOn() && Boolean(family()?.members.includes(ask.session)));
    }
  });

  return {
    isOn,
    isSolo: () => family()?.isSolo ?? false,
    async toggle() {
      // Switching off waits for nothing.
      if (!isOn()) await refresh();
      const root = family()?.root;
      if (root)
        setSwitchedOn((roots) => (roots.includes(root) ? roots.filter((other) => other !== root) : [...roots, root]));
    },
  };
}
