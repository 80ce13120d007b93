import type { JSX } from "@opentui/solid";
import { createEffect, createSignal, For, onCleanup, Show } from "solid-js";
import type { Audit, Goal } from "../../protocol/automation.ts";
import type { Tone } from "../host/host.ts";
import { clip, clock, duration, percent } from "../shared/text.ts";
import { Block, Note } from "../ui/parts.tsx";

export const STATES: Record<Goal["state"], { text: string; tone: Tone }> = {
  active: { text: "active", tone: "accent" },
  paused: { text: "paused", tone: "warning" },
  budgetLimited: { text: "out of turns", tone: "warning" },
  complete: { text: "complete", tone: "success" },
};

const CARD_COLUMNS = 68;
const LOG_COLUMNS = 600;
const PROMPT_CHARACTERS = 6000;

function verdictOf({ decision }: Audit): string {
  return decision ? `${decision.status} (${percent(decision.confidence)})` : "failed";
}

export function GoalCard(props: { goal: Goal; gate: string }): JSX.Element {
  const [now, setNow] = createSignal(Date.now());
  const elapsed = (): number => props.goal.elapsedMs + now() - (props.goal.activeSince ?? now());
  createEffect(() => {
    if (props.goal.state !== "active") return;
    const timer = setTimeout(() => setNow(Date.now()), elapsed() < 60_000 ? 1000 : 20_000);
    onCleanup(() => clearTimeout(timer));
  });
  return (
    <>
      <Note text={clip(props.goal.objective, CARD_COLUMNS)} tone="text" />
      <Note
        text={`Turn ${props.goal.turns}/${props.goal.maxTurns} · ${duration(elapsed())} · asks: ${props.goal.askPolicy}`}
      />
      <Show when={props.goal.audits[0]}>
        {(audit) => (
          <Note text={clip(`Audit: ${verdictOf(audit())} ${audit().decision?.reason ?? ""}`, CARD_COLUMNS)} />
        )}
      </Show>
      <Note text={clip(props.goal.note ?? props.gate, 2 * CARD_COLUMNS)} tone={STATES[props.goal.state].tone} />
    </>
  );
}

function AuditEntry(props: { audit: Audit }): JSX.Element {
  const { turn, time, decision, problem } = props.audit;
  const details = [
    ...(decision?.evidence.slice(0, 10).map((fact) => `• ${fact}`) ?? []),
    ...(decision?.nextPrompt ? [`Next step: ${decision.nextPrompt}`] : []),
  ];
  return (
    <Block title={`After turn ${turn}, ${clock(time)}: ${verdictOf(props.audit)}`}>
      <Note text={clip(decision?.reason ?? problem ?? "", LOG_COLUMNS)} tone={decision ? "text" : "error"} />
      <For each={details}>{(detail) => <Note text={clip(detail, LOG_COLUMNS)} />}</For>
    </Block>
  );
}

export function AuditLog(props: { goal: Goal }): JSX.Element {
  const bounded = (text: string): string =>
    text.length > PROMPT_CHARACTERS
      ? `${text.slice(0, PROMPT_CHARACTERS / 2)}\n…\n${text.slice(-PROMPT_CHARACTERS / 2)}`
      : text;
  return (
    <>
      <Block title="Objective">
        <Note text={props.goal.objective} tone="text" />
      </Block>
      <For each={props.goal.audits} fallback={<Note text="No audit has run yet." />}>
        {(audit) => <AuditEntry audit={audit} />}
      </For>
      <Show when={props.goal.auditPrompt}>
        {(prompt) => (
          <Block title="Latest audit prompt">
            <Note text={bounded(prompt())} />
          </Block>
        )}
      </Show>
    </>
  );
}
