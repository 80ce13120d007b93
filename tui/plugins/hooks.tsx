// What hooks need from a window, whether or not the panel is on: their notices, their `ask`, and word of /new.
import type { JSX } from "@opentui/solid";
import { createEffect, createMemo, For, on } from "solid-js";
import type { Question } from "../../protocol/frames.ts";
import type { FeatureContext } from "../feature.ts";
import { Note } from "../ui/parts.tsx";

type Confirm = Extract<Question, { type: "confirm" }>;

/** Deny has the focus: the dialog may open under a user who is about to press Enter. */
const BUTTONS = [
  { title: "Deny", value: false },
  { title: "Allow once", value: true },
];

const REASON_ROWS = 12;

/** The first line is the reason, and the rest say what the call would do. */
export function AskReason(props: { lines: string[] }): JSX.Element {
  return (
    <box paddingLeft={3} maxHeight={REASON_ROWS} overflow="hidden">
      <For each={props.lines}>{(line, index) => <Note text={line} tone={index() === 0 ? "warning" : "text"} />}</For>
    </box>
  );
}

export function serveHooks({ host, daemon, dialogs, toast }: FeatureContext): void {
  const waiting = new Map<string, AbortController>();
  let last: Promise<unknown> = Promise.resolve();

  async function show({ session, title, message }: Confirm, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    const origin = session === host.session() ? "" : `In the session "${host.sessions.title(session) ?? session}":\n`;
    const body = () => <Note text={origin + message} tone="text" />;
    return (await dialogs.sheet({ title, body, buttons: BUTTONS }, signal)) ?? false;
  }

  daemon.answerWith(async (question) => {
    if (question.type !== "confirm") return null;
    const dismissal = new AbortController();
    waiting.set(question.key, dismissal);
    // One at a time, since a new dialog would close the last one unanswered.
    last = last.then(() => show(question, dismissal.signal)).catch(() => false);
    return last.finally(() => waiting.delete(question.key));
  });

  daemon.onPush((push) => {
    if (push.type === "notice") toast(push.level, push.text);
    if (push.type === "dismiss") waiting.get(push.key)?.abort();
  });

  // Nobody is left to hear the answers.
  createEffect(
    on(daemon.isConnected, (isConnected) => {
      if (!isConnected) for (const dismissal of waiting.values()) dismissal.abort();
    }),
  );

  createEffect(
    on(createMemo(host.session), (_, left) => {
      // Without a daemon no hook runs, so there is nobody to tell.
      if (left && host.isHome()) daemon.call("cleared", { session: left }, { neverStart: true }).catch(() => {});
    }),
  );
}
