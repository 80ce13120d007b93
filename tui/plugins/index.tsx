import { Show } from "solid-js";
import { needsTrust, plural } from "../../protocol/words.ts";
import type { Feature } from "../feature.ts";
import { Fill, Label, Note, Row, Section } from "../ui/parts.tsx";
import { createPanel } from "./panel.tsx";
import { errorCount } from "./summary.ts";

export const plugins: Feature = {
  key: "plugins",
  title: "Plugins",
  start(context) {
    const { daemon } = context;
    const { status, open, showNotices, changeTrust, reload } = createPanel(context);
    context.addCommands([
      { id: "plugins.open", title: "Plugins: open the ocb panel", slash: "ocb", run: open },
      { id: "plugins.notices", title: "Plugins: notices", run: showNotices },
      { id: "plugins.trust", title: "Plugins: trust this project, or revoke", run: changeTrust },
      { id: "plugins.reload", title: "Plugins: reload", run: reload },
    ]);
    const isUp = daemon.isConnected;
    return {
      Sidebar: () => (
        <Section
          title="Plugins"
          summary={
            <Label text={isUp() ? "● daemon" : "○ daemon down"} tone={isUp() ? "muted" : "error"} onPress={open} />
          }
        >
          <Show when={!isUp()}>
            <Show when={daemon.problem()}>{(problem) => <Note text={problem()} tone="error" />}</Show>
            <Label text="start it" tone="text" onPress={daemon.loadSettings} />
          </Show>
          <Show when={isUp() && status()}>
            {(project) => (
              <>
                <Row>
                  <Fill
                    text={`${project().plugins.filter(({ enabled }) => enabled).length} of ${project().plugins.length} on`}
                    onPress={open}
                  />
                  <Show when={errorCount(project())}>
                    {(errors) => <Label text={plural(errors(), "error")} tone="error" onPress={open} />}
                  </Show>
                  <Show when={daemon.notices().length}>
                    {(amount) => <Label text={plural(amount(), "notice")} onPress={showNotices} />}
                  </Show>
                </Row>
                <Show when={needsTrust(project())}>
                  <Label text="This project is not trusted" tone="warning" onPress={changeTrust} />
                </Show>
              </>
            )}
          </Show>
        </Section>
      ),
    };
  },
};
