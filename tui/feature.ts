import type { JSX } from "@opentui/solid";
import type { FeatureSettings } from "../protocol/features.ts";
import type { Command, Host, HostEvent } from "./host/host.ts";
import type { Approver } from "./shared/approver.ts";
import type { Automations } from "./shared/automations.ts";
import type { DaemonLink } from "./shared/daemon-link.ts";
import type { Dialogs } from "./ui/dialogs.tsx";

export type FeatureKey = Exclude<keyof FeatureSettings, "databasesessions">;

/** What a feature is started with. A failure inside any of these functions becomes a toast that names the feature. */
export interface FeatureContext {
  /** Its toasts and dialogs are left out: those below make their text safe first. */
  host: Omit<Host, "toast" | "dialogs" | "onEvent" | "addCommands" | "mount">;
  daemon: DaemonLink;
  approver: Approver;
  automations: Automations;
  dialogs: Dialogs;
  /** Only the plugins panel runs before the daemon has sent them. */
  settings(): FeatureSettings;
  toast(variant: "info" | "success" | "warning" | "error", message: string): void;
  attempt(action: () => unknown): Promise<void>;
  onEvent(listener: (event: HostEvent) => unknown): void;
  addCommands(commands: Command[]): void;
}

export type SessionView = (props: { session: string }) => JSX.Element;

export interface FeatureViews {
  Sidebar?: SessionView;
  Strip?: SessionView;
}

export interface Feature {
  key: FeatureKey;
  title: string;
  /** Runs in a scope that ends when the feature is switched off. State lives here, because views come and go. */
  start(context: FeatureContext): FeatureViews;
}
