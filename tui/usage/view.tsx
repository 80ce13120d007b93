import type { JSX } from "@opentui/solid";
import { For, Show } from "solid-js";
import type { UsageSample } from "../../protocol/automation.ts";
import type { Tone } from "../host/host.ts";
import { clock, day, percent } from "../shared/text.ts";
import { Bar, Block, Fill, Label, Note, Row, useColors } from "../ui/parts.tsx";
import { barRows, dailyPeaks, lastDays } from "./chart.ts";
import type { Quota } from "./provider.ts";
import type { Usage } from "./runtime.ts";

const CHART_COLUMNS = 72;
const CHART_ROWS = 4;
const AXIS_COLUMNS = 6;

function toneOf(used: number): Tone {
  return used >= 90 ? "error" : used >= 70 ? "warning" : "success";
}

function QuotaRow(props: { quota: Quota; text: string; barWidth: number; onPress?: () => unknown }): JSX.Element {
  const used = (): number => props.quota.used ?? 0;
  return (
    <Row>
      <Fill text={props.text} tone="muted" onPress={props.onPress} />
      <Show when={props.quota.used !== undefined} fallback={<Label text="unlimited" />}>
        <Bar share={used() / 100} width={props.barWidth} tone={toneOf(used())} />
        <box width={5} alignItems="flex-end">
          <Label text={percent(used() / 100)} tone="text" />
        </box>
      </Show>
    </Row>
  );
}

function Remarks(props: { usage: Usage }): JSX.Element {
  const remarks = (): string[] => {
    const { quotas, notes = [] } = props.usage.status()?.reading ?? {};
    return quotas?.length === 0 && notes.length === 0 ? ["No limits reported"] : notes;
  };
  return (
    <>
      <Show when={props.usage.status()?.error}>{(error) => <Note text={error()} tone="error" />}</Show>
      <For each={remarks()}>{(remark) => <Note text={remark} />}</For>
    </>
  );
}

export function UsageSummary(props: { usage: Usage; onOpen(): unknown }): JSX.Element {
  const quotas = (): Quota[] => {
    const all = props.usage.status()?.reading?.quotas ?? [];
    const limited = all.filter(({ used }) => used !== undefined);
    return limited.length > 0 ? limited : all.slice(0, 1);
  };
  return (
    <>
      <Row>
        <Fill text={props.usage.provider.title} onPress={props.onOpen} />
        <Label text={props.usage.status()?.reading?.plan?.slice(0, 20) ?? ""} />
      </Row>
      <box paddingLeft={2} flexShrink={0}>
        <For each={quotas()}>
          {(quota) => <QuotaRow quota={quota} text={quota.name} barWidth={14} onPress={props.onOpen} />}
        </For>
        <Remarks usage={props.usage} />
      </box>
    </>
  );
}

/** As many days as the history has, in steps that fill the width. */
function Chart(props: { samples: UsageSample[]; quota: string }): JSX.Element {
  const colors = useColors();
  const oldest = props.samples[0]?.time ?? Date.now();
  const barWidth = [4, 2].find((width) => (lastDays(CHART_COLUMNS / width, Date.now())[0] ?? 0) <= oldest) ?? 1;
  const days = lastDays(CHART_COLUMNS / barWidth, Date.now());
  const rows = barRows(dailyPeaks(props.samples, props.quota, days), CHART_ROWS, barWidth);
  const axis = (row: number): string => (row === 0 ? percent(1) : row === CHART_ROWS - 1 ? percent(0) : "");
  return (
    <box flexShrink={0} width={AXIS_COLUMNS + 1 + CHART_COLUMNS}>
      <For each={rows}>
        {(row, index) => (
          <text fg={colors().muted} wrapMode="none">
            {`${axis(index()).padStart(AXIS_COLUMNS - 1)} │`}
            <span style={{ fg: colors().accent }}>{row}</span>
          </text>
        )}
      </For>
      <box flexDirection="row" justifyContent="space-between" paddingLeft={AXIS_COLUMNS + 1}>
        <Label text={day(days[0] ?? 0)} />
        <Label text="highest reading of each day" />
        <Label text={day(Date.now())} />
      </box>
    </box>
  );
}

export function UsageDetails(props: { usage: Usage; samples: UsageSample[] }): JSX.Element {
  const { reading, time = 0 } = props.usage.status() ?? {};
  const describe = ({ detail, resetsAt }: Quota): string =>
    [detail, resetsAt && `resets ${day(resetsAt)}, ${clock(resetsAt)}`].filter(Boolean).join(" · ");
  return (
    <>
      <box flexShrink={0}>
        <Note text={`${reading?.plan ? `Plan: ${reading.plan} · ` : ""}Checked at ${clock(time)}`} />
        <Remarks usage={props.usage} />
      </box>
      <For each={reading?.quotas}>
        {(quota) => (
          <Block title={quota.name}>
            <Show when={quota.used !== undefined} fallback={<Note text="unlimited" />}>
              <QuotaRow quota={quota} text={describe(quota)} barWidth={30} />
            </Show>
            <Show when={props.samples.some(({ used }) => quota.name in used)}>
              <Chart samples={props.samples} quota={quota.name} />
            </Show>
          </Block>
        )}
      </For>
      <Show when={!props.usage.isCollecting()}>
        <Note text={`To chart the history, set plugins.usage.settings.${props.usage.provider.key}.collect to true.`} />
      </Show>
    </>
  );
}
