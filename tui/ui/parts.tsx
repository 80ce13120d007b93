// The pieces that every view is made of. All text passes through them, and they make it safe.
import type { JSX } from "@opentui/solid";
import { createContext, createSignal, Show, useContext } from "solid-js";
import type { FeatureContext } from "../feature.ts";
import type { Colors, Tone } from "../host/host.ts";
import { clip, oneLine, plain } from "../shared/text.ts";
import { createSize } from "./size.ts";

export const Scope = createContext<FeatureContext>();

export function useScope(): FeatureContext {
  return useContext(Scope) as FeatureContext;
}

export function useColors(): () => Colors {
  return useScope().host.colors;
}

interface Pressable {
  isHovered(): boolean;
  handlers: Record<"onMouseOver" | "onMouseOut" | "onMouseUp", () => void>;
}

function usePress(action: () => (() => unknown) | undefined): Pressable {
  const { attempt } = useScope();
  const [isHovered, setHovered] = createSignal(false);
  const onMouseUp = (): void => void attempt(() => action()?.());
  return {
    isHovered,
    handlers: { onMouseOver: () => setHovered(Boolean(action())), onMouseOut: () => setHovered(false), onMouseUp },
  };
}

/** A few words that never shrink. With `onPress` they are a button. */
export function Label(props: { text: string; tone?: Tone; onPress?: () => unknown }): JSX.Element {
  const colors = useColors();
  const { isHovered, handlers } = usePress(() => props.onPress);
  return (
    <text
      fg={colors()[isHovered() ? "accent" : (props.tone ?? "muted")]}
      flexShrink={0}
      wrapMode="none"
      selectable={false}
      {...handlers}
    >
      {oneLine(props.text)}
    </text>
  );
}

/** Text that wraps. */
export function Note(props: { text: string; tone?: Tone }): JSX.Element {
  const colors = useColors();
  return (
    <text fg={colors()[props.tone ?? "muted"]} wrapMode="word" flexShrink={0}>
      {plain(props.text)}
    </text>
  );
}

export function Heading(props: { text: string }): JSX.Element {
  const colors = useColors();
  return (
    <text fg={colors().text} flexShrink={0} selectable={false}>
      <b>{oneLine(props.text)}</b>
    </text>
  );
}

export function Row(props: { children: JSX.Element; gap?: number }): JSX.Element {
  return (
    <box flexDirection="row" gap={props.gap ?? 1} flexShrink={0}>
      {props.children}
    </box>
  );
}

/** Takes the room that the rest of its row leaves, and cuts its text to fit. */
export function Fill(props: { text: string; tone?: Tone; onPress?: () => unknown }): JSX.Element {
  const [{ width }, measure] = createSize();
  return (
    <box flexGrow={1} flexBasis={0} height={1} overflow="hidden" onSizeChange={measure}>
      <Label text={clip(props.text, width())} tone={props.tone ?? "text"} onPress={props.onPress} />
    </box>
  );
}

export function Bar(props: { share: number; width: number; tone: Tone }): JSX.Element {
  const filled = (): number => Math.round(Math.min(1, Math.max(0, props.share)) * props.width);
  return (
    <Row gap={0}>
      <Show when={filled() > 0}>
        <Label text={"━".repeat(filled())} tone={props.tone} />
      </Show>
      <Show when={filled() < props.width}>
        <Label text={"─".repeat(props.width - filled())} />
      </Show>
    </Row>
  );
}

/** A sidebar section. Its summary, at the right of the title, stays when it is collapsed. */
export function Section(props: { title: string; summary?: JSX.Element; children: JSX.Element }): JSX.Element {
  const { host } = useScope();
  const isCollapsed = (): boolean => host.isCollapsed(props.title);
  return (
    <box flexShrink={0}>
      <Row>
        <box flexDirection="row" gap={1} flexGrow={1} onMouseUp={() => host.setCollapsed(props.title, !isCollapsed())}>
          <Label text={isCollapsed() ? "▶" : "▼"} tone="text" />
          <Heading text={props.title} />
        </box>
        {props.summary}
      </Row>
      <Show when={!isCollapsed()}>{props.children}</Show>
    </box>
  );
}

/** A titled paragraph of a dialog. */
export function Block(props: { title: string; children: JSX.Element }): JSX.Element {
  return (
    <box flexShrink={0}>
      <Heading text={props.title} />
      {props.children}
    </box>
  );
}
