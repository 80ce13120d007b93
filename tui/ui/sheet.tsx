// A dialog with a body that scrolls and a row of buttons.
import type { ScrollBoxRenderable } from "@opentui/core";
import { type JSX, useTerminalDimensions } from "@opentui/solid";
import { createSignal, For } from "solid-js";
import { Heading, Label, Row, useColors, useScope } from "./parts.tsx";
import { createSize } from "./size.ts";

export interface SheetProps<Value> {
  title: string;
  body(): JSX.Element;
  /** The first has the focus, so it should be the harmless one. */
  buttons: { title: string; value: Value }[];
  onChoose(value: Value | undefined): void;
}

/** The hosts open a dialog a quarter of the way down. */
const SCREEN_SHARE = 0.75;
const FRAME_ROWS = 8;

export function Sheet<Value>(props: SheetProps<Value>): JSX.Element {
  const colors = useColors();
  const screen = useTerminalDimensions();
  const [focus, setFocus] = createSignal(0);
  const [{ height: bodyRows }, measure] = createSize();
  const rows = (): number => Math.max(1, Math.min(bodyRows(), Math.floor(screen().height * SCREEN_SHARE) - FRAME_ROWS));
  let scroller!: ScrollBoxRenderable;

  const move = (steps: number) => (): void =>
    void setFocus((focus() + steps + props.buttons.length) % props.buttons.length);
  useScope().host.bindKeys({
    return: () => props.onChoose(props.buttons[focus()]?.value),
    left: move(-1),
    right: move(1),
    tab: move(1),
    "shift+tab": move(-1),
    up: () => scroller.scrollBy(-1),
    down: () => scroller.scrollBy(1),
    pageup: () => scroller.scrollBy(-rows()),
    pagedown: () => scroller.scrollBy(rows()),
  });

  return (
    <box paddingLeft={3} paddingRight={3} paddingBottom={1} gap={1}>
      <box flexDirection="row" justifyContent="space-between">
        <Heading text={props.title} />
        <Label text={bodyRows() > rows() ? "↑↓ scroll · esc" : "esc"} onPress={() => props.onChoose(undefined)} />
      </box>
      <scrollbox ref={scroller} height={rows()} scrollbarOptions={{ visible: false }}>
        <box gap={1} flexShrink={0} onSizeChange={measure}>
          {props.body()}
        </box>
      </scrollbox>
      <Row>
        <box flexGrow={1} />
        <For each={props.buttons}>
          {({ title, value }, index) => (
            <box
              paddingLeft={1}
              paddingRight={1}
              backgroundColor={index() === focus() ? colors().selected : "transparent"}
              onMouseUp={() => props.onChoose(value)}
            >
              <text fg={index() === focus() ? colors().onSelected : colors().muted} selectable={false}>
                {title}
              </text>
            </box>
          )}
        </For>
      </Row>
    </box>
  );
}
