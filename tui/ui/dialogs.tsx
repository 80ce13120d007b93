// The host's dialogs with their text made safe, and the ones built on top of them.
import type { JSX } from "@opentui/solid";
import type { Choice, Dialogs as HostDialogs } from "../host/host.ts";
import { oneLine, plain } from "../shared/text.ts";
import { Note } from "./parts.tsx";
import { Sheet, type SheetProps } from "./sheet.tsx";

export type Action = Omit<Choice<never>, "value"> & { run(): unknown };

export interface Dialogs extends Pick<HostDialogs, "select" | "input"> {
  /** Runs the action that the user picks, and resolves to whether they picked one. */
  menu(title: string, actions: (Action | false | undefined)[]): Promise<boolean>;
  sheet<Value>(options: Omit<SheetProps<Value>, "onChoose">, signal?: AbortSignal): Promise<Value | undefined>;
  confirm(title: string, message: string, yes: string): Promise<boolean>;
}

function safeChoice<Value>({ title, value, description, footer, category }: Choice<Value>): Choice<Value> {
  const safe = (text?: string): string | undefined => text && oneLine(text);
  return {
    title: oneLine(title),
    value,
    description: safe(description),
    footer: safe(footer),
    category: safe(category),
  };
}

export function createDialogs(host: HostDialogs, contain: (render: () => JSX.Element) => JSX.Element): Dialogs {
  const dialogs: Dialogs = {
    select: ({ title, options, current }) =>
      host.select({ title: oneLine(title), options: options.map(safeChoice), current }),
    input: (options) => host.input({ ...options, value: options.value && plain(options.value) }),
    async menu(title, given) {
      const actions = given.filter((action) => !!action);
      const picked = await dialogs.select({ title, options: actions.map((action, value) => ({ ...action, value })) });
      if (picked !== undefined) await actions[picked]?.run();
      return picked !== undefined;
    },
    sheet: (options, signal) =>
      new Promise((resolve) => {
        const onClose = (): void => {
          signal?.removeEventListener("abort", host.close);
          resolve(undefined);
        };
        const onChoose = (value: Parameters<typeof resolve>[0]): void => {
          resolve(value);
          host.close();
        };
        host.show(() => contain(() => <Sheet {...options} onChoose={onChoose} />), onClose);
        signal?.addEventListener("abort", host.close);
      }),
    async confirm(title, message, yes) {
      const buttons = [
        { title: "Cancel", value: false },
        { title: yes, value: true },
      ];
      return (await dialogs.sheet({ title, body: () => <Note text={message} tone="text" />, buttons })) ?? false;
    },
  };
  return dialogs;
}
