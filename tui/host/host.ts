// All that a feature may know of OpenCode. Functions that return no promise are reactive.
import type { RGBA } from "@opentui/core";
import type { JSX } from "@opentui/solid";
import type { Delivery, Draft } from "../../protocol/automation.ts";

export type Tone = "text" | "muted" | "accent" | "success" | "warning" | "error";
export type Colors = Record<Tone | "selected" | "onSelected", RGBA>;

/** Above the hosts' own key bindings. */
export const KEY_PRIORITY = 1000;

export type Ending = "completed" | "interrupted" | "failed";

export type HostEvent = { session: string } & (
  | { type: "streamed"; characters: number }
  | { type: "turnEnded"; ending: Ending }
  | { type: "asked"; kind: Ask["kind"]; id: string }
  /** A root session was created or renamed. */
  | { type: "listed" }
  | { type: "deleted" }
  /** The host's own queue or goal changed. */
  | { type: "nativeChanged" }
);

export interface Ask {
  kind: "permission" | "question";
  id: string;
  session: string;
  permission: string;
  /** The tool call that raised it. */
  call?: string;
}

export interface SessionSummary {
  id: string;
  title: string;
  updated: number;
}

/** A session as the server has it now, which may be ahead of the screen. */
export interface Snapshot {
  /** Why the host itself has the next turn. */
  heldBy?: string;
  lastMessageId: string;
  transcript: string;
}

export interface Model {
  provider: string;
  id: string;
}

export interface Login {
  token: string;
  /** Milliseconds since the epoch, or 0 for never. */
  expires: number;
  accountId?: string;
  enterpriseUrl?: string;
}

export interface Sessions {
  title(session: string): string | undefined;
  isBusy(session: string): boolean;
  isChild(session: string): boolean;
  /** False for a session of another project, whose events 2.x also delivers. */
  isHere(session: string): boolean;
  asks(session: string): Ask[];
  /** The size and duration of the last reply that ran to its end. */
  lastReply(session: string): { tokens: number; ms: number } | undefined;
  parentOf(session: string): Promise<string | undefined>;
  childrenOf(session: string): Promise<string[]>;
  recent(limit: number): Promise<SessionSummary[]>;
  snapshot(session: string): Promise<Snapshot>;
  /** Approves this one request. */
  approve(ask: Ask): Promise<void>;
  rejectQuestion(ask: Ask): Promise<void>;
  /** Asks a model that has no tools, outside the session's history. */
  askModel(session: string, model: Model, prompt: string, signal: AbortSignal): Promise<string>;
}

/** The prompt of the session on screen. */
export interface Prompt {
  /** Throws when no prompt is on screen. */
  read(): Draft;
  write(draft: Draft): void;
  /** False when no prompt is on screen. */
  isEmpty(): boolean;
  /** Why nothing can be sent now. */
  obstacle(): string | undefined;
  /** Sends with the model and agent that the prompt shows, and leaves what is typed there as it is. */
  send(session: string, draft: Draft): Promise<Delivery>;
}

export interface Choice<Value> {
  title: string;
  value: Value;
  description?: string;
  footer?: string;
  category?: string;
}

export interface SelectOptions<Value> {
  title: string;
  options: Choice<Value>[];
  current?: Value;
}

export interface InputOptions {
  title: string;
  description?: string;
  placeholder?: string;
  value?: string;
}

/** One dialog shows at a time. One that is dismissed or replaced resolves to undefined. */
export interface Dialogs {
  select<Value>(options: SelectOptions<Value>): Promise<Value | undefined>;
  input(options: InputOptions): Promise<string | undefined>;
  show(render: () => JSX.Element, onClose: () => void): void;
  close(): void;
}

export interface Toast {
  variant: "info" | "success" | "warning" | "error";
  title: string;
  message: string;
}

export interface Alert {
  title?: string;
  message: string;
  isShown: boolean;
  sound: false | { name: "question" | "permission" | "error" | "done"; volume: number };
}

export interface Command {
  id: string;
  title: string;
  slash?: string;
  isEnabled?: () => boolean;
  run(): unknown;
}

export interface Views {
  sidebar(session: () => string): JSX.Element;
  /** The controls beside the prompt. */
  strip(session: () => string): JSX.Element;
  /** Why a hook asks, for a host whose own prompt leaves that out. */
  reason(lines: () => string[]): JSX.Element;
}

export interface Host {
  kind: "v1" | "v2";
  sessions: Sessions;
  prompt: Prompt;
  dialogs: Dialogs;
  /** Empty until the host knows it. */
  directory(): string;
  /** The session on screen. */
  session(): string | undefined;
  isHome(): boolean;
  colors(): Colors;
  open(session: string): void;
  toast(toast: Toast): void;
  /** Resolves to whether the host played a sound. */
  alert(alert: Alert): Promise<boolean>;
  /** What the host's built-in notifier already does for the same events. */
  nativeAlerts(): { shows: boolean; sounds: boolean };
  login(provider: string): Promise<Login | undefined>;
  isCollapsed(section: string): boolean;
  setCollapsed(section: string, isCollapsed: boolean): void;
  /** This and `onEvent` last as long as the calling scope. */
  addCommands(commands: Command[]): void;
  onEvent(listener: (event: HostEvent) => void): void;
  /** Takes keys away from the rest of the screen for as long as the calling view shows. */
  bindKeys(actions: Record<string, () => void>): void;
  mount(views: Views): void;
}
