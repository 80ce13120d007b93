import type { Context } from "@opencode/plugin/tui/context";
import { createSignal, onCleanup } from "solid-js";
import { type Host, KEY_PRIORITY, type Login } from "../host.ts";
import { followReloads, listen } from "./events.ts";
import { findInternals, type Internals } from "./internals.ts";
import { createPrompt } from "./prompt.ts";
import { createSessions } from "./sessions.ts";

/** The entries of `plugins` that switch the built-in notifier on or off. The last one wins. */
const NOTIFIER_ENTRY = /^-?(\*|opencode\.\*|opencode\.notifications)$/;

async function readLogin({ client }: Context, provider: string): Promise<Login | undefined> {
  const credentials = await client.credential.list();
  const stored = credentials.find(({ integrationID, active }) => integrationID === provider && active)?.value;
  if (stored?.type !== "oauth") return undefined;
  const { accountID, enterpriseUrl } = (stored.metadata ?? {}) as Record<string, string | undefined>;
  return { token: stored.access, expires: stored.expires, accountId: accountID, enterpriseUrl };
}

/** 2.x's prompt shows neither a request's message nor, for an action that it does not know, what it is about. */
function reasonOfRequest({ data: { session } }: Context, shown: string): string[] {
  if (session.get(shown)?.parentID) return [];
  const [first] = [shown, ...session.family(shown)].flatMap((member) => session.permission.list(member) ?? []);
  return first?.message ? [...new Set([first.message, ...first.resources])] : [];
}

export function createV2Host(context: Context): Host {
  const { ui, data } = context;
  const [internals, setInternals] = createSignal<Internals>();
  const [collapsed, changeCollapsed] = context.storage.store<Record<string, boolean>>("collapsed", { initial: {} });
  const directory = (): string => (context.location ?? data.location.default()).directory;
  onCleanup(followReloads(context, directory));
  return {
    kind: "v2",
    sessions: createSessions(context, directory),
    prompt: createPrompt(context, internals),
    dialogs: {
      select: (options) => ui.dialog.select(options),
      input: (options) => ui.dialog.prompt(options),
      show(render, onClose) {
        ui.dialog.show(render, onClose);
        ui.dialog.set({ size: "large" });
      },
      close: () => ui.dialog.clear(),
    },
    directory,
    session() {
      const route = ui.router.current();
      return route.type === "session" ? route.sessionID : undefined;
    },
    isHome: () => ui.router.current().type === "home",
    colors() {
      const { text, background, hue } = context.theme;
      return {
        text: text.base,
        muted: text.muted,
        accent: hue.interactive[200],
        success: text.feedback.success.base,
        warning: text.feedback.warning.base,
        error: text.feedback.error.base,
        selected: background.action.primary.focused,
        onSelected: text.action.primary.focused,
      };
    },
    open: (sessionID) => ui.router.navigate({ type: "session", sessionID }),
    toast: (toast) => ui.toast.show(toast),
    alert: async ({ isShown, ...alert }) => (await context.attention.notify({ ...alert, notification: isShown })).sound,
    nativeAlerts() {
      const { attention, plugins = [] } = internals()?.config() ?? {};
      const isOn = !plugins
        .map(String)
        .findLast((entry) => NOTIFIER_ENTRY.test(entry))
        ?.startsWith("-");
      return { shows: isOn && Boolean(attention?.notifications), sounds: isOn && Boolean(attention?.sound) };
    },
    login: (provider) => readLogin(context, provider),
    isCollapsed: (section) => collapsed[section] ?? false,
    setCollapsed: (section, isCollapsed) =>
      void changeCollapsed((draft) => Object.assign(draft, { [section]: isCollapsed })),
    addCommands(commands) {
      const palette = commands.map(({ id, title, slash, isEnabled, run }) => ({
        id,
        title,
        group: "ocb",
        palette: true as const,
        slash: slash ? { name: slash } : undefined,
        enabled: isEnabled,
        run() {
          // The palette stays open otherwise.
          ui.dialog.clear();
          run();
        },
      }));
      // A layer needs the host's contexts, which only a slot has around it.
      const render = (): undefined => void context.keymap.layer(() => ({ mode: "global", commands: palette }));
      onCleanup(ui.slot({ append: "app", render }));
    },
    onEvent: (listener) => onCleanup(listen(context, listener)),
    bindKeys(actions) {
      const commands = Object.entries(actions).map(([bind, run]) => ({ bind, run }));
      context.keymap.layer(() => ({ mode: "global", priority: KEY_PRIORITY, commands }));
    },
    mount({ sidebar, strip, reason }) {
      ui.slot({ append: "app", render: () => void setInternals(findInternals()) });
      ui.slot({ append: "sidebar.content", render: (input) => sidebar(() => input.sessionID) });
      ui.slot({
        append: "session.composer.top",
        render: (input) => reason(() => reasonOfRequest(context, input.sessionID)),
      });
      // The prompt's footer has no room to spare.
      ui.slot({
        append: "session.composer.top",
        render: (input) => <box alignItems="flex-end">{strip(() => input.sessionID)}</box>,
      });
    },
  };
}
