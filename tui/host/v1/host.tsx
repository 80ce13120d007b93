import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import type { JSX } from "@opentui/solid";
import { onCleanup } from "solid-js";
import { type Dialogs, type Host, KEY_PRIORITY } from "../host.ts";
import { listen } from "./events.ts";
import { readLogin } from "./login.ts";
import { createPrompt } from "./prompt.tsx";
import { createSessions } from "./sessions.ts";

/** Below the host's own sections. */
const SIDEBAR_ORDER = 600;

function createDialogs({ ui, theme }: TuiPluginApi): Dialogs {
  function ask<Value>(render: (answer: (value: Value) => void) => JSX.Element): Promise<Value | undefined> {
    return new Promise((resolve) => {
      const answer = (value: Value): void => {
        resolve(value);
        ui.dialog.clear();
      };
      ui.dialog.replace(
        () => render(answer),
        () => resolve(undefined),
      );
    });
  }
  return {
    select: (options) => ask((answer) => <ui.DialogSelect {...options} onSelect={({ value }) => answer(value)} />),
    input: ({ description, ...options }) =>
      ask((answer) => (
        <ui.DialogPrompt
          {...options}
          description={() => <text fg={theme.current.textMuted}>{description}</text>}
          onConfirm={answer}
        />
      )),
    show(render, onClose) {
      ui.dialog.replace(render, onClose);
      ui.dialog.setSize("large");
    },
    close: () => ui.dialog.clear(),
  };
}

export function createV1Host(api: TuiPluginApi): Host {
  const { prompt, PromptView } = createPrompt(api);
  return {
    kind: "v1",
    sessions: createSessions(api),
    prompt,
    dialogs: createDialogs(api),
    directory: () => api.state.path.directory,
    session() {
      const route = api.route.current;
      return route.name === "session" ? String(route.params?.sessionID) : undefined;
    },
    isHome: () => api.route.current.name === "home",
    colors() {
      const { text, textMuted, primary, success, warning, error, selectedListItemText } = api.theme.current;
      return {
        text,
        muted: textMuted,
        accent: primary,
        success,
        warning,
        error,
        selected: primary,
        onSelected: selectedListItemText,
      };
    },
    open: (sessionID) => api.route.navigate("session", { sessionID }),
    toast: (toast) => api.ui.toast(toast),
    alert: async ({ isShown, ...alert }) => (await api.attention.notify({ ...alert, notification: isShown })).sound,
    nativeAlerts() {
      const { enabled, notifications, sound } = api.tuiConfig.attention;
      const isOn = enabled && api.plugins.list().some(({ id, active }) => id === "internal:notifications" && active);
      return { shows: isOn && notifications, sounds: isOn && sound };
    },
    login: (provider) => readLogin(process.env, provider),
    isCollapsed: (section) => api.kv.get(`ocb.collapsed.${section}`, false),
    setCollapsed: (section, isCollapsed) => api.kv.set(`ocb.collapsed.${section}`, isCollapsed),
    addCommands(commands) {
      const palette = commands.map(({ id, title, slash, isEnabled, run }) => ({
        name: id,
        title,
        category: "ocb",
        namespace: "palette",
        slashName: slash,
        enabled: isEnabled,
        run() {
          // The palette stays open otherwise.
          api.ui.dialog.clear();
          run();
        },
      }));
      onCleanup(api.keymap.registerLayer({ commands: palette }));
    },
    onEvent: (listener) => onCleanup(listen(api, listener)),
    bindKeys(actions) {
      const bindings = Object.entries(actions).map(([key, cmd]) => ({ key, cmd }));
      onCleanup(api.keymap.registerLayer({ priority: KEY_PRIORITY, bindings }));
    },
    mount({ sidebar, strip }) {
      api.slots.register({
        order: SIDEBAR_ORDER,
        slots: {
          sidebar_content: (_, props) => sidebar(() => props.session_id),
          session_prompt: (_, props) => <PromptView {...props} strip={() => strip(() => props.session_id)} />,
        },
      });
    },
  };
}
