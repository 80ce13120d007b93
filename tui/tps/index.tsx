import { createEffect, createSignal, on, onCleanup, Show } from "solid-js";
import type { Feature } from "../feature.ts";
import { Label } from "../ui/parts.tsx";
import { addSample, rateLabel, type Sample } from "./meter.ts";

const STALE_MS = 1500;

export const tps: Feature = {
  key: "tps",
  title: "Token rate",
  start({ host, onEvent }) {
    const [samples, setSamples] = createSignal<Sample[]>([]);
    let staleness: NodeJS.Timeout | undefined;
    onEvent((event) => {
      if (event.type !== "streamed" || event.session !== host.session()) return;
      setSamples(addSample(samples(), { time: Date.now(), characters: event.characters }));
      clearTimeout(staleness);
      staleness = setTimeout(setSamples, STALE_MS, []);
    });
    createEffect(on(host.session, () => setSamples([])));
    onCleanup(() => clearTimeout(staleness));
    return {
      Strip: (props) => (
        <Show when={rateLabel(samples(), host.sessions.lastReply(props.session))}>
          {(text) => <Label text={text()} />}
        </Show>
      ),
    };
  },
};
