// What the core needs, done with 1.x's API.

import type { PermissionRule } from "../../protocol/context.ts";
import type { HostIndex } from "../../protocol/host-index.ts";
import { RELOAD_COMMAND } from "../../protocol/host-names.ts";
import type { Notice } from "../../protocol/notice.ts";
import type { TranscriptMessage } from "../../protocol/session.ts";
import { withoutControls } from "../../protocol/text.ts";
import { type ChildRequest, type HostPort, messagesFrom, splitModel } from "../core/port.ts";
import { type Session, sessions } from "../core/session.ts";
import { type Api, lastText, type Message, type Part } from "./api.ts";
import { isRun } from "./run-mode.ts";
import { trackOf } from "./track.ts";

interface SessionInfo {
  parentID?: string;
  title?: string;
  agent?: string;
  permission?: PermissionRule[];
}

/** Marks the prompts that ocb sends itself, which are no user's. */
export const OWN_PROMPT = "ocbContinuation";

const RECENT_MESSAGES = 8;

function toTranscriptPart({ type, text, ignored, tool, callID, state }: Part): TranscriptMessage["parts"] {
  if (type === "text" && text && !ignored) return [{ type, text }];
  if (type !== "tool" || !tool || !callID || !state) return [];
  return [
    {
      type,
      id: callID,
      tool,
      input: state.input,
      output: state.output ?? state.error,
      isError: state.status === "error",
    },
  ];
}

export class Port implements HostPort {
  readonly kind = "v1";
  /** The index that this instance was built from. Its lists stay as they are until a reload. */
  injected?: HostIndex;
  isReloading = false;
  private wantsReload = false;
  private announced?: string;
  private agents?: Promise<{ name: string; permission: PermissionRule[] }[]>;
  private providers?: Promise<{ providers: { id: string; models: object }[] }>;
  /** Toasts wait until a client can be there to show them. */
  private heldNotices?: Notice[] = [];

  constructor(
    readonly api: Api,
    private readonly directory: string,
  ) {}

  async describe(id: string): ReturnType<HostPort["describe"]> {
    const [info, messages] = await Promise.all([
      this.api<SessionInfo>("GET", `/session/${id}`),
      this.api<Message[]>("GET", `/session/${id}/message?limit=1`),
    ]);
    return { parentId: info.parentID, title: info.title, agent: info.agent, hasHistory: messages.length > 0 };
  }

  async rules({ id, agent }: Session): Promise<PermissionRule[]> {
    this.agents ??= this.api("GET", "/agent");
    const [agents, info] = await Promise.all([this.agents, this.api<SessionInfo>("GET", `/session/${id}`)]);
    const own = agents.find(({ name }) => name === agent) ?? agents[0];
    return [...(own?.permission ?? []), ...(info.permission ?? [])];
  }

  async transcript(session: Session, from?: string): Promise<TranscriptMessage[]> {
    const isFirst = ({ info }: Message): boolean => info.id === from;
    const fetch = (query: string): Promise<Message[]> => this.api("GET", `/session/${session.id}/message${query}`);
    // Inside a turn the last request's messages will do, as Claude's transcript lags there too.
    let messages = trackOf(session).messages ?? (from ? await fetch(`?limit=${RECENT_MESSAGES}`) : []);
    if (!messages.some(isFirst) && (from || messages.length === 0)) messages = await fetch("");
    return messagesFrom(messages, isFirst).map(({ info, parts }) => ({
      id: info.id,
      role: info.role,
      time: info.time.created,
      parts: parts.flatMap(toTranscriptPart),
    }));
  }

  async hasModel(model: string): Promise<boolean> {
    this.providers ??= this.api("GET", "/config/providers");
    const { providerID, modelID } = splitModel(model);
    return (await this.providers).providers.some(({ id, models }) => id === providerID && modelID in models);
  }

  async runChild({
    parent,
    title,
    prompt,
    agent,
    model,
    denied = [],
    isTemporary,
    signal,
  }: ChildRequest): Promise<string> {
    // As with the host's own subagents, what the parent's session denies stays denied.
    const { permission: parentRules = [] } = await this.api<SessionInfo>("GET", `/session/${parent.id}`);
    const inherited = parentRules.filter(({ action }) => action === "deny");
    const permission = [...inherited, ...denied.map((name) => ({ permission: name, pattern: "*", action: "deny" }))];
    const { id } = await this.api<{ id: string }>("POST", "/session", { parentID: parent.id, title, permission });
    const abort = (): void => void this.api("POST", `/session/${id}/abort`).catch(() => {});
    signal.addEventListener("abort", abort);
    try {
      const body = { agent, model: model && splitModel(model), parts: [{ type: "text", text: prompt }] };
      const answer = await this.api<Message>("POST", `/session/${id}/message`, body);
      if (answer.info.error) throw new Error(answer.info.error.data?.message ?? answer.info.error.name);
      return await this.finishChild(id, lastText(answer));
    } finally {
      signal.removeEventListener("abort", abort);
      if (isTemporary) await this.api("DELETE", `/session/${id}`).catch(() => {});
    }
  }

  /** Runs a child's stop hooks. The server sets it, because it needs the bridge. */
  finishChild = async (_id: string, text: string): Promise<string> => text;

  /** Without the agent and the model, 1.x would fall back to its defaults. */
  wake(session: Session, text: string): Promise<Message> {
    const { agent, model } = session;
    const parts = [{ type: "text", text, synthetic: true, metadata: { [OWN_PROMPT]: true } }];
    const body = { agent, model: model && splitModel(model), variant: trackOf(session).variant, parts };
    return this.api("POST", `/session/${session.id}/message`, body);
  }

  async serverStatus(): Promise<Map<string, string>> {
    const servers = await this.api<Record<string, { status: string }>>("GET", "/mcp");
    return new Map(Object.entries(servers).map(([name, { status }]) => [name, status]));
  }

  show({ level, text }: Notice): void {
    const message = withoutControls(text);
    // Hooks' messages may quote a conversation, so only ocb's own warnings are logged.
    const logged = { service: "ocb", level: "warn", message: `ocb: ${message}` };
    if (this.heldNotices) this.api("POST", "/log", logged).catch(() => {});
    if (isRun) process.stderr.write(`ocb: ${message}\n`);
    else if (this.heldNotices) this.heldNotices.push({ level, text });
    else this.api("POST", "/tui/show-toast", { title: "ocb", message, variant: level, duration: 8000 }).catch(() => {});
  }

  releaseNotices(): void {
    const held = this.heldNotices ?? [];
    this.heldNotices = undefined;
    for (const notice of held) this.show(notice);
  }

  async update({ listsRevision }: HostIndex): Promise<void> {
    if (listsRevision === this.injected?.listsRevision || listsRevision === this.announced) return;
    this.announced = listsRevision;
    this.show({ level: "info", text: `Your Claude plugins have changed. Run /${RELOAD_COMMAND} to update the lists.` });
  }

  async reload(): Promise<void> {
    this.wantsReload = true;
    await this.reloadIfIdle();
  }

  /** A reload ends every running turn of the project, so it waits until there is none. */
  async reloadIfIdle(): Promise<void> {
    if (!this.wantsReload) return;
    const running = await this.api<object>("GET", "/session/status");
    const isBusy = [...sessions.values()].some(
      (session) => session.isBusy && !session.parent && session.directory === this.directory,
    );
    if (isBusy || Object.keys(running).length > 0 || this.isReloading) return;
    this.isReloading = true;
    await this.api("POST", "/instance/dispose");
  }
}
