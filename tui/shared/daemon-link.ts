// The window's one connection to the daemon, and the settings that come over it.

import { createEffect, createMemo, createSignal, on, onCleanup, untrack } from "solid-js";
import { type CallOptions, createClient } from "../../protocol/client.ts";
import type { ClientContext } from "../../protocol/context.ts";
import type { FeatureSettings } from "../../protocol/features.ts";
import type { Push, Question } from "../../protocol/frames.ts";
import type { Notice } from "../../protocol/notice.ts";
import type { ReplyOf, RequestOf, RouteName } from "../../protocol/routes.ts";
import { subscribe } from "../../protocol/subscribe.ts";
import { messageOf } from "../../protocol/text.ts";
import type { Host } from "../host/host.ts";

type Call = <Route extends RouteName>(
  route: Route,
  body: Omit<RequestOf<Route>, "context">,
  options?: CallOptions,
) => Promise<ReplyOf<Route>>;

export interface DaemonLink {
  call: Call;
  /** For a request that may be sent again when its outcome is unknown. */
  query: Call;
  isConnected(): boolean;
  /** Why the settings could not be loaded. */
  problem(): string | undefined;
  settings(): FeatureSettings | undefined;
  /** Starts a daemon if none runs. */
  loadSettings(): Promise<void>;
  /** Newest first. */
  notices(): (Notice & { time: number })[];
  /** Lasts as long as the calling scope. */
  onPush(listener: (push: Push) => void): void;
  answerWith(answer: (question: Question) => Promise<unknown>): void;
}

const KEPT_NOTICES = 50;

export function createDaemonLink(host: Host): DaemonLink {
  const client = createClient(process.env);
  const directory = createMemo(host.directory);
  const context = (): ClientContext => ({ host: host.kind, directory: untrack(directory), env: { ...process.env } });
  const call: Call = (route, body, options) => client.call(route, { ...body, context: context() } as never, options);
  const query: Call = (route, body, options) => call(route, body, { ...options, repeatable: true });

  const [isConnected, setConnected] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const [settings, setSettings] = createSignal<FeatureSettings | undefined>(undefined, {
    equals: (a, b) => JSON.stringify(a) === JSON.stringify(b),
  });
  const [notices, setNotices] = createSignal<ReturnType<DaemonLink["notices"]>>([]);
  const listeners = new Set<(push: Push) => void>();
  let answer: ((question: Question) => Promise<unknown>) | undefined;
  let watch: AbortController | undefined;

  function onPush(push: Push): void {
    // What is pushed before the connection counts as made is the project's standing notices, repeated each time.
    if (push.type === "notice" && !isConnected() && notices().some(({ text }) => text === push.text)) return;
    if (push.type === "changed") void loadSettings();
    if (push.type === "notice")
      setNotices((earlier) => [{ ...push, time: Date.now() }, ...earlier].slice(0, KEPT_NOTICES));
    for (const listener of listeners) listener(push);
  }

  function startWatching(): void {
    watch?.abort();
    watch = new AbortController();
    setConnected(false);
    const onConnection = (isUp: boolean): void => {
      setConnected(isUp);
      if (isUp) void loadSettings();
    };
    const subscriber = { onPush, onConnection, onQuestion: async (question: Question) => answer?.(question) };
    subscribe(client, () => ({ context: context(), role: "tui" }), subscriber, watch.signal);
  }

  async function loadSettings(): Promise<void> {
    try {
      setSettings((await query("features", {})).plugins);
      setProblem(undefined);
      // The subscription's next try may be seconds away, and a daemon is known to answer now.
      if (!isConnected() && !watch?.signal.aborted) startWatching();
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  createEffect(
    on(directory, (known) => {
      if (!known) return;
      startWatching();
      void loadSettings();
    }),
  );
  // The shim starts a missing daemon for a turn, and that turn's hooks may need this window at once.
  const isBusy = createMemo(() => host.sessions.isBusy(host.session() ?? ""));
  createEffect(on(isBusy, () => !isConnected() && startWatching(), { defer: true }));
  onCleanup(() => watch?.abort());

  return {
    call,
    query,
    isConnected,
    problem,
    settings,
    loadSettings,
    notices,
    onPush(listener) {
      listeners.add(listener);
      onCleanup(() => listeners.delete(listener));
    },
    answerWith(given) {
      answer = given;
    },
  };
}
