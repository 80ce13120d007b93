import { basename } from "node:path";
import { For } from "solid-js";
import type { Feature } from "../feature.ts";
import { percent } from "../shared/text.ts";
import { Bar, Label, Note, Row, Section } from "../ui/parts.tsx";
import { createNotifier } from "./runtime.ts";
import { EVENTS, SOUND_EVENTS } from "./sounds.ts";

export const notifications: Feature = {
  key: "notifications",
  title: "Notifications",
  start(context) {
    const { volume, isMuted, warnings, sounds, toggleMute, changeVolume, test } = createNotifier(context);

    function chooseTest(): Promise<boolean> {
      const { files, fallback = "no file" } = sounds();
      const actions = SOUND_EVENTS.map((event) => ({
        title: EVENTS[event].title,
        footer: basename(files[event] ?? fallback),
        run: () => test(event),
      }));
      return context.dialogs.menu("Play a sound", actions);
    }

    context.addCommands([
      { id: "notifications.mute", title: "Notifications: mute sounds", isEnabled: () => !isMuted(), run: toggleMute },
      { id: "notifications.unmute", title: "Notifications: unmute sounds", isEnabled: isMuted, run: toggleMute },
      { id: "notifications.louder", title: "Notifications: volume up", run: () => changeVolume(1) },
      { id: "notifications.quieter", title: "Notifications: volume down", run: () => changeVolume(-1) },
      { id: "notifications.test", title: "Notifications: play a sound", run: chooseTest },
    ]);

    return {
      Sidebar: () => (
        <Section
          title="Notifications"
          summary={
            <Label
              text={isMuted() ? "muted" : "sound on"}
              tone={isMuted() ? "warning" : "muted"}
              onPress={toggleMute}
            />
          }
        >
          <Row>
            <Label text="Volume" />
            <Label text="−" tone="text" onPress={() => changeVolume(-1)} />
            <Bar share={volume() / 100} width={10} tone={isMuted() ? "muted" : "accent"} />
            <Label text="+" tone="text" onPress={() => changeVolume(1)} />
            <Label text={percent(volume() / 100)} />
            <box flexGrow={1} />
            <Label text="test" onPress={chooseTest} />
          </Row>
          <For each={warnings()}>{(warning) => <Note text={warning} tone="warning" />}</For>
        </Section>
      ),
    };
  },
};
