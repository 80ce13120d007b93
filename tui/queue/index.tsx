import { For, Show } from "solid-js";
import type { Feature } from "../feature.ts";
import type { Tone } from "../host/host.ts";
import { textOf } from "../shared/draft.ts";
import { addSessionCommands } from "../shared/session-commands.ts";
import { Fill, Label, Note, Row, Section } from "../ui/parts.tsx";
import { attachmentCounts, clearQueue, openDraft, openQueue, togglePause } from "./dialog.ts";
import { createQueue } from "./runtime.ts";

const SIDEBAR_ROWS = 5;

export const queue: Feature = {
  key: "queue",
  title: "Queue",
  start(context) {
    const runtime = createQueue(context);
    const { items, isPaused, isStuck, status, addFromPrompt } = runtime;
    const open = (session: string): Promise<void> => openQueue(context, runtime, session);
    const toggle = (session: string): Promise<void> => togglePause(context, runtime, session);
    const isInUse = (): boolean => items().length > 0 || isPaused();
    const tone = (): Tone => (isStuck() ? "warning" : "accent");
    const badge = (): string => `${items().length} ${items()[0]?.parked ? "parked" : isPaused() ? "paused" : "queued"}`;

    addSessionCommands(context, [
      { id: "queue.add", title: "Queue: add the draft", run: addFromPrompt },
      { id: "queue.open", title: "Queue: show", run: open },
      { id: "queue.pause", title: "Queue: pause", isEnabled: () => !isPaused(), run: toggle },
      { id: "queue.resume", title: "Queue: resume", isEnabled: isPaused, run: toggle },
      {
        id: "queue.clear",
        title: "Queue: clear",
        isEnabled: () => items().length > 0,
        run: (session) => clearQueue(context, runtime, session),
      },
    ]);

    return {
      Strip: (props) => (
        <>
          <Show when={isInUse()}>
            <Label text={badge()} tone={tone()} onPress={() => open(props.session)} />
          </Show>
          <Label text="+ queue" onPress={() => addFromPrompt(props.session)} />
        </>
      ),
      Sidebar: (props) => (
        <Show when={isInUse()}>
          <Section
            title="Queue"
            summary={<Label text={isPaused() ? "resume" : "pause"} onPress={() => toggle(props.session)} />}
          >
            <For each={items().slice(0, SIDEBAR_ROWS)}>
              {(item, index) => (
                <Row>
                  <Label text={`${index() + 1}.`} />
                  <Fill text={textOf(item.draft)} onPress={() => openDraft(context, runtime, props.session, item)} />
                  <Label text={attachmentCounts(item.draft)} />
                </Row>
              )}
            </For>
            <Show when={items().length > SIDEBAR_ROWS}>
              <Label text={`and ${items().length - SIDEBAR_ROWS} more`} onPress={() => open(props.session)} />
            </Show>
            <Note text={status()} tone={isStuck() ? "warning" : "muted"} />
          </Section>
        </Show>
      ),
    };
  },
};
