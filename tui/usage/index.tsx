import { For, onMount, Show } from "solid-js";
import type { Feature } from "../feature.ts";
import { Label, Section } from "../ui/parts.tsx";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { createUsage, type Usage } from "./runtime.ts";
import { UsageDetails, UsageSummary } from "./view.tsx";

/** The sidebar mounts anew at each change of session, which is no reason to ask again. */
const FRESH_MS = 60_000;

export const usage: Feature = {
  key: "usage",
  title: "Usage",
  start(context) {
    const usages = [copilot, codex].map((provider) => createUsage(context, provider));
    const shown = (): Usage[] => usages.filter(({ status }) => status());
    let loadedAt = 0;

    async function refresh(): Promise<void> {
      loadedAt = Date.now();
      await Promise.all(usages.map(({ load }) => context.attempt(load)));
    }

    async function showDetails(one: Usage): Promise<void> {
      if (!one.status()) await one.load();
      if (!one.status()) return context.toast("info", `${one.provider.title} has no login in OpenCode.`);
      const samples = await one.history();
      const body = () => <UsageDetails usage={one} samples={samples} />;
      const buttons = [
        { title: "Close", value: false },
        { title: "Refresh", value: true },
      ];
      if (!(await context.dialogs.sheet({ title: `${one.provider.title} usage`, body, buttons }))) return;
      await one.load();
      await showDetails(one);
    }

    context.addCommands([
      { id: "usage.refresh", title: "Usage: refresh", run: refresh },
      ...usages.map((one) => ({
        id: `usage.${one.provider.key}`,
        title: `Usage: ${one.provider.title} details`,
        isEnabled: () => context.settings().usage.settings[one.provider.key].enabled,
        run: () => showDetails(one),
      })),
    ]);

    return {
      Sidebar() {
        onMount(() => Date.now() - loadedAt > FRESH_MS && refresh());
        return (
          <Show when={shown().length > 0}>
            <Section title="Usage" summary={<Label text="refresh" onPress={refresh} />}>
              <For each={shown()}>{(one) => <UsageSummary usage={one} onOpen={() => showDetails(one)} />}</For>
            </Section>
          </Show>
        );
      },
    };
  },
};
