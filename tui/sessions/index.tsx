import type { JSX } from "@opentui/solid";
import { For, Show } from "solid-js";
import type { Feature } from "../feature.ts";
import type { SessionSummary, Tone } from "../host/host.ts";
import { clock, day } from "../shared/text.ts";
import { Fill, Label, Note, Row, Section, useScope } from "../ui/parts.tsx";
import { createRecent } from "./recent.ts";

/** Not "5m ago", which would need a timer to stay true. */
function when(time: number): string {
  return new Date(time).toDateString() === new Date().toDateString() ? clock(time) : day(time);
}

function SessionRow(props: { summary: SessionSummary; isCurrent: boolean }): JSX.Element {
  const { host } = useScope();
  const cue = (): { text: string; tone: Tone } => {
    if (host.sessions.asks(props.summary.id).length > 0) return { text: "asking", tone: "warning" };
    if (host.sessions.isBusy(props.summary.id)) return { text: "busy", tone: "success" };
    return { text: when(props.summary.updated), tone: "muted" };
  };
  return (
    <Row>
      <Label text={props.isCurrent ? "●" : "○"} tone={props.isCurrent ? "accent" : "muted"} />
      <Fill
        text={props.summary.title}
        tone={props.isCurrent ? "text" : "muted"}
        onPress={() => host.open(props.summary.id)}
      />
      <Label text={cue().text} tone={cue().tone} />
    </Row>
  );
}

export const sessions: Feature = {
  key: "sessions",
  title: "Sessions",
  start(context) {
    const { state, reload } = createRecent(context);

    async function choose(): Promise<void> {
      await reload();
      const { sessions = [], error } = state();
      if (error) throw new Error(error);
      const actions = sessions.map(({ id, title, updated }) => ({
        title,
        footer: when(updated),
        run: () => context.host.open(id),
      }));
      await context.dialogs.menu("Recent sessions", actions);
    }

    context.addCommands([
      { id: "sessions.open", title: "Sessions: open a recent one", run: choose },
      { id: "sessions.reload", title: "Sessions: reload the list", run: reload },
    ]);

    return {
      Sidebar: (props) => (
        <Section
          title="Sessions"
          summary={
            <Show when={state().error}>
              <Label text="retry" tone="text" onPress={reload} />
            </Show>
          }
        >
          <Show when={state().error}>
            {(error) => <Note text={`The list did not load: ${error()}`} tone="error" />}
          </Show>
          <Show when={state().sessions?.length === 0}>
            <Note text="No sessions yet" />
          </Show>
          <For each={state().sessions}>
            {(summary) => <SessionRow summary={summary} isCurrent={summary.id === props.session} />}
          </For>
        </Section>
      ),
    };
  },
};
