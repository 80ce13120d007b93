// The bodies of the panel's dialogs.
import type { JSX } from "@opentui/solid";
import { For, Show } from "solid-js";
import type { Diagnostic, Health, PluginStatus } from "../../protocol/status.ts";
import { describeDiagnostic, plural } from "../../protocol/words.ts";
import type { DaemonLink } from "../shared/daemon-link.ts";
import { clock, duration } from "../shared/text.ts";
import { Block, Fill, Label, Note, Row } from "../ui/parts.tsx";
import { componentGroups } from "./summary.ts";

const SHOWN_HOOK_RUNS = 5;

export function Diagnostics(props: { of: Diagnostic[] }): JSX.Element {
  return (
    <For each={props.of}>{(diagnostic) => <Note text={describeDiagnostic(diagnostic)} tone={diagnostic.level} />}</For>
  );
}

function Lines(props: { title: string; lines: string[] }): JSX.Element {
  return (
    <Show when={props.lines.length > 0}>
      <Block title={props.title}>
        <For each={props.lines}>
          {(line) => (
            <Row>
              <Fill text={line} tone="muted" />
            </Row>
          )}
        </For>
      </Block>
    </Show>
  );
}

export function PluginDetails({ plugin }: { plugin: PluginStatus }): JSX.Element {
  const { enabled, reason, version, description, root, diagnostics, hookRuns } = plugin;
  const runs = hookRuns
    .slice(0, SHOWN_HOOK_RUNS)
    .map(
      ({ time, hook, outcome, durationMs }) => `${clock(time)} · ${hook} · ${outcome} · ${Math.round(durationMs)} ms`,
    );
  return (
    <>
      <box flexShrink={0}>
        <Note
          text={[enabled ? "On" : "Off", version, reason].filter(Boolean).join(" · ")}
          tone={enabled ? "success" : "warning"}
        />
        <Show when={description}>{(text) => <Note text={text()} tone="text" />}</Show>
        <Show when={root}>{(path) => <Note text={path()} />}</Show>
      </box>
      <Show when={diagnostics.length > 0}>
        <Block title={plural(diagnostics.length, "problem")}>
          <Diagnostics of={diagnostics} />
        </Block>
      </Show>
      <For each={componentGroups(plugin)}>{(group) => <Lines {...group} />}</For>
      <Lines title="Latest hook runs" lines={runs} />
    </>
  );
}

export function HealthDetails({ health }: { health: Health }): JSX.Element {
  const lines = [
    `Version ${health.version}, process ${health.pid}`,
    `Up for ${duration(health.uptimeSeconds * 1000)}, using ${Math.round(health.memoryBytes / 1e6)} MB`,
    `${plural(health.clients, "client")} on ${health.socket}`,
  ];
  return <Note text={lines.join("\n")} tone="text" />;
}

export function Notices(props: { of: ReturnType<DaemonLink["notices"]> }): JSX.Element {
  return (
    <For each={props.of} fallback={<Note text="No hook has said anything since this window opened." />}>
      {({ time, level, text }) => (
        <box flexShrink={0}>
          <Label text={clock(time)} />
          <Note text={text} tone={level === "info" ? "text" : level} />
        </box>
      )}
    </For>
  );
}
