// 1.x's live prompt. Only the plugin that draws the prompt gets its ref, so ocb draws it.
import type { TuiHostSlotMap, TuiPluginApi, TuiPromptInfo, TuiPromptRef } from "@opencode-ai/plugin/tui";
import type { BoxRenderable, EditBufferRenderable, Renderable } from "@opentui/core";
import type { JSX } from "@opentui/solid";
import { createSignal, onCleanup, onMount, Show } from "solid-js";
import type { Delivery, Draft } from "../../../protocol/automation.ts";
import { fromMarks, type Mark, textOf, toMarks } from "../../shared/draft.ts";
import { createSize } from "../../ui/size.ts";
import type { Prompt } from "../host.ts";

type HostPart = TuiPromptInfo["parts"][number];
type PromptView = (props: TuiHostSlotMap["session_prompt"] & { strip(): JSX.Element }) => JSX.Element;

/** A prompt's hooks run before the session shows any sign of it. */
const CONFIRMATION_MS = 60_000;

/** In a narrower prompt the strip gets a row of its own, or it would wrap the model's name. */
const SHARED_ROW_COLUMNS = 100;

function markOf(hostPart: HostPart): Omit<Mark, "end"> {
  const place = hostPart.type === "agent" ? hostPart.source : hostPart.source?.text;
  const { start = 0, value: label = "" } = place ?? {};
  if (hostPart.type === "text") return { start, part: { type: "paste", label, text: hostPart.text } };
  if (hostPart.type === "agent") return { start, part: { type: "agent", label, data: { name: hostPart.name } } };
  return {
    start,
    part: {
      type: "file",
      label,
      data: { ...hostPart, source: hostPart.source && { ...hostPart.source, text: undefined } },
    },
  };
}

function hostPartOf({ part, start, end }: Mark): HostPart {
  const place = { start, end, value: part.label };
  if (part.type === "paste") return { type: "text", text: part.text, source: { text: place } };
  if (part.type === "agent") return { type: "agent", name: String(part.data.name), source: place };
  const { source } = part.data;
  return { ...part.data, source: source && { ...source, text: place } } as HostPart;
}

function infoOf(draft: Draft): TuiPromptInfo {
  const { text, marks } = toMarks(draft);
  return { input: text, parts: marks.map(hostPartOf) };
}

function findEditor(node: Renderable): EditBufferRenderable | undefined {
  if ("extmarks" in node) return node as unknown as EditBufferRenderable;
  return node.getChildren().map(findEditor).find(Boolean);
}

/** The ref's `submit` reports nothing, so the session's own events must tell. */
function awaitArrival(api: TuiPluginApi, session: string): Promise<Delivery> {
  return new Promise((resolve) => {
    const settle = (delivery: Delivery): void => {
      clearTimeout(deadline);
      for (const stop of listeners) stop();
      resolve(delivery);
    };
    const unconfirmed: Delivery = { outcome: "unknown", reason: "OpenCode did not confirm it." };
    const deadline = setTimeout(settle, CONFIRMATION_MS, unconfirmed);
    const listeners = [
      api.event.on("session.status", ({ properties }) => {
        if (properties.sessionID === session && properties.status.type !== "idle") settle({ outcome: "sent" });
      }),
      api.event.on("session.error", ({ properties }) => {
        if (properties.sessionID === session) settle(unconfirmed);
      }),
    ];
  });
}

export function createPrompt(api: TuiPluginApi): { prompt: Prompt; PromptView: PromptView } {
  const [ref, setRef] = createSignal<TuiPromptRef>();
  const [traits, setTraits] = createSignal<EditBufferRenderable["traits"]>({});
  let editor: EditBufferRenderable | undefined;

  const PromptView: PromptView = (props) => {
    let box!: BoxRenderable;
    const [{ width }, measure] = createSize();
    const isWide = (): boolean => width() >= SHARED_ROW_COLUMNS;
    onMount(() => {
      const found = findEditor(box);
      editor = found;
      setTraits(found?.traits ?? {});
      found?.on("traits-changed", setTraits);
      onCleanup(() => found?.off("traits-changed", setTraits));
    });
    return (
      <box ref={box} onSizeChange={measure}>
        <Show when={!isWide()}>
          <box alignItems="flex-end">{props.strip()}</box>
        </Show>
        <api.ui.Prompt
          sessionID={props.session_id}
          visible={props.visible}
          disabled={props.disabled}
          onSubmit={props.on_submit}
          ref={(current) => {
            setRef(current);
            props.ref?.(current);
          }}
          right={
            <box flexDirection="row" gap={2} flexShrink={0}>
              <Show when={isWide()}>{props.strip()}</Show>
              <api.ui.Slot name="session_prompt_right" session_id={props.session_id} />
            </box>
          }
        />
      </box>
    );
  };

  function live(): TuiPromptRef {
    const current = ref();
    if (!current) throw new Error("The prompt is not on screen.");
    return current;
  }

  const prompt: Prompt = {
    read() {
      if (traits().status) throw new Error("Leave shell mode first.");
      return fromMarks(live().current.input, live().current.parts.map(markOf));
    },
    write: (draft) => live().set(infoOf(draft)),
    isEmpty: () => ref()?.current.input === "",
    obstacle() {
      if (!ref()) return "the prompt to show";
      // In shell mode the draft would run as a command.
      if (traits().status) return "you to leave shell mode";
      return traits().capture?.includes("submit") ? "the completion list to close" : undefined;
    },
    async send(session, draft) {
      if (/^(exit|quit|:q)$/.test(textOf(draft).trim()))
        return { outcome: "failed", reason: "it would close OpenCode." };
      if (draft.some((part) => part.type === "skill" || (part.type === "file" && !part.data.url))) {
        return { outcome: "failed", reason: "its attachments were made in OpenCode 2." };
      }
      // All in one tick, so that no key press and no frame falls between.
      const typed: TuiPromptInfo = JSON.parse(JSON.stringify(live().current));
      const cursor = editor?.cursorOffset;
      live().set(infoOf(draft));
      live().submit();
      const isTaken = live().current.input === "";
      live().set(typed);
      if (editor && cursor !== undefined) editor.cursorOffset = cursor;
      return isTaken ? awaitArrival(api, session) : { outcome: "failed", reason: "the prompt did not accept it." };
    },
  };
  return { prompt, PromptView };
}
