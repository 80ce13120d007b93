// What the host-neutral core needs from a host. Each adapter provides it.
import type { Host, PermissionRule } from "../../protocol/context.ts";
import type { HostIndex } from "../../protocol/host-index.ts";
import type { Notice } from "../../protocol/notice.ts";
import type { TranscriptMessage } from "../../protocol/session.ts";
import type { Session } from "./session.ts";

export interface ChildRequest {
  parent: Session;
  title: string;
  prompt: string;
  agent?: string;
  /** `provider/model`. */
  model?: string;
  /** Permissions to deny in it. */
  denied?: string[];
  /** Removed when it has answered. */
  isTemporary?: boolean;
  signal: AbortSignal;
}

export interface HostPort {
  readonly kind: Host;
  describe(id: string): Promise<{ parentId?: string; title?: string; agent?: string; hasHistory: boolean }>;
  rules(session: Session): Promise<PermissionRule[]>;
  /** From the given message on, or whole when it is not among them. */
  transcript(session: Session, from?: string): Promise<TranscriptMessage[]>;
  hasModel(model: string): Promise<boolean>;
  /** Runs a prompt in a child session, and resolves to its last text. */
  runChild(request: ChildRequest): Promise<string>;
  /** Starts a turn in an idle session, with text that the user did not type. */
  wake(session: Session, text: string): Promise<unknown>;
  /** The status of each MCP server, by name. */
  serverStatus(): Promise<Map<string, string>>;
  show(notice: Notice): void;
  /** The index has changed since the host got it. */
  update(index: HostIndex): Promise<void>;
  reload(): Promise<void>;
}

export function splitModel(model: string): { providerID: string; modelID: string } {
  const slash = model.indexOf("/");
  return { providerID: model.slice(0, slash), modelID: model.slice(slash + 1) };
}

export function messagesFrom<Message>(messages: Message[], isFirst: (message: Message) => boolean): Message[] {
  return messages.slice(Math.max(0, messages.findLastIndex(isFirst)));
}
