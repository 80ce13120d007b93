// Starts the features that the config enables, and keeps a failure of one inside it.

import type { JSX } from "@opentui/solid";
import { catchError, createMemo, createRoot, ErrorBoundary, For, on, Show } from "solid-js";
import { messageOf } from "../protocol/text.ts";
import type { Feature, FeatureContext, FeatureViews } from "./feature.ts";
import type { Host } from "./host/host.ts";
import { AskReason, serveHooks } from "./plugins/hooks.tsx";
import { FEATURES, STRIP_ORDER } from "./registry.ts";
import { createApprover } from "./shared/approver.ts";
import { createAutomations } from "./shared/automations.ts";
import { createDaemonLink } from "./shared/daemon-link.ts";
import { plain } from "./shared/text.ts";
import { createDialogs } from "./ui/dialogs.tsx";
import { Note, Scope } from "./ui/parts.tsx";

type Services = Pick<FeatureContext, "daemon" | "approver" | "automations">;

interface Running {
  feature: Feature;
  context: FeatureContext;
  views(): FeatureViews | undefined;
}

function createContext(host: Host, services: Services, title: string): FeatureContext {
  const toast: FeatureContext["toast"] = (variant, message) => host.toast({ variant, title, message: plain(message) });
  async function attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      toast("error", messageOf(error));
    }
  }
  const context: FeatureContext = {
    ...services,
    host,
    toast,
    attempt,
    dialogs: createDialogs(host.dialogs, (render) => <Contained context={context} title={title} render={render} />),
    settings() {
      const settings = services.daemon.settings();
      if (!settings) throw new Error("The ocb daemon has not sent the settings.");
      return settings;
    },
    onEvent: (listener) => host.onEvent((event) => attempt(() => listener(event))),
    addCommands: (commands) =>
      host.addCommands(
        commands.map((command) => ({ ...command, id: `ocb.${command.id}`, run: () => attempt(command.run) })),
      ),
  };
  return context;
}

/** On 1.x, an error that leaves a view ends the whole TUI. */
function Contained(props: { context: FeatureContext; title: string; render(): JSX.Element }): JSX.Element {
  return (
    <Scope.Provider value={props.context}>
      <ErrorBoundary fallback={(error) => <Note tone="error" text={`${props.title}: ${messageOf(error)}`} />}>
        {props.render()}
      </ErrorBoundary>
    </Scope.Provider>
  );
}

function run(host: Host, services: Services, feature: Feature): Running {
  const context = createContext(host, services, feature.title);
  // The panel is where a daemon that does not answer shows, so it cannot wait for one.
  const isEnabled = createMemo(() => services.daemon.settings()?.[feature.key].enabled ?? feature.key === "plugins");
  const report = (error: Error): void => context.toast("error", messageOf(error));
  const views = createMemo(
    on(isEnabled, (isOn) => (isOn ? catchError(() => feature.start(context), report) : undefined)),
  );
  return { feature, context, views };
}

function Views(props: { of: Running[]; place: keyof FeatureViews; session: string }): JSX.Element {
  return (
    <For each={props.of}>
      {({ feature, context, views }) => (
        <Show when={views()?.[props.place]} keyed>
          {(View) => (
            <Contained context={context} title={feature.title} render={() => <View session={props.session} />} />
          )}
        </Show>
      )}
    </For>
  );
}

/** Returns at once, with what stops the bundle. */
export function startBundle(createHost: () => Host): () => void {
  return createRoot((dispose) => {
    const host = createHost();
    const daemon = createDaemonLink(host);
    const services = { daemon, approver: createApprover(host, daemon), automations: createAutomations(host, daemon) };
    const forHooks = createContext(host, services, "Plugins");
    serveHooks(forHooks);
    const running = FEATURES.map((feature) => run(host, services, feature));
    const inStrip = STRIP_ORDER.flatMap((key) => running.filter(({ feature }) => feature.key === key));
    host.mount({
      reason: (lines) => <Contained context={forHooks} title="Plugins" render={() => <AskReason lines={lines()} />} />,
      sidebar: (session) => (
        <box gap={1} flexShrink={0}>
          <Views of={running} place="Sidebar" session={session()} />
        </box>
      ),
      strip: (session) => (
        <box flexDirection="row" gap={2} flexShrink={0}>
          <Views of={inStrip} place="Strip" session={session()} />
        </box>
      ),
    });
    return dispose;
  });
}
