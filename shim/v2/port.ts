// What the core needs, done with 2.x's API.

import type { PermissionRule } from "../../protocol/context.ts";
import type { Notice } from "../../protocol/notice.ts";
import type { TranscriptMessage } from "../../protocol/session.ts";
import { withoutControls } from "../../protocol/text.ts";
import { type ChildRequest, type HostPort, messagesFrom } from "../core/port.ts";
import type { Session } from "../core/session.ts";
import { type Context, lastAnswer, modelRef, textOf } from "./context.ts";

type Message = Awaited<ReturnType<Context["session"]["context"]>>[number];

/** 2.x takes 100 ms and more. A server may also have no tools at all. */
const TOOL_REGISTRATION_MS = 2000;

function toTranscript(message: Message): TranscriptMessage[] {
  const head = { id: message.id, time: message.time.created };
  if (message.type === "user" || message.type === "synthetic")
    return [{ ...head, role: "user", parts: [{ type: "text", text: message.text }] }];
  if (message.type !== "assistant") return [];
  const parts = message.content.flatMap((block): TranscriptMessage["parts"] => {
    if (block.type === "text") return [{ type: "text", text: block.text }];
    if (block.type !== "tool" || typeof block.state.input !== "object") return [];
    const { state } = block;
    const output =
      state.status === "completed" ? textOf(state.content) : state.status === "error" ? state.error.message : undefined;
    return [
      {
        type: "tool",
        id: block.id,
        tool: block.name,
        input: block.state.input,
        output,
        isError: state.status === "error",
      },
    ];
  });
  return [{ ...head, role: "assistant", parts }];
}

export class Port implements HostPort {
  private readonly connectedSince = new Map<string, number>();
  readonly kind = "v2";
  /** The lists set these, because they need the bridge. */
  update: HostPort["update"] = async () => {};
  reload: HostPort["reload"] = async () => {};

  constructor(private readonly ctx: Context) {}

  async describe(sessionID: string): ReturnType<HostPort["describe"]> {
    const [info, messages] = await Promise.all([
      this.ctx.session.get({ sessionID }),
      this.ctx.session.context({ sessionID }),
    ]);
    const hasHistory = messages.some(({ type }) => type === "user" || type === "compaction");
    return { parentId: info.parentID, title: info.title, agent: info.agent, hasHistory };
  }

  async rules({ id }: Session): Promise<PermissionRule[]> {
    const [info, { data: agents }] = await Promise.all([
      this.ctx.session.get({ sessionID: id }),
      this.ctx.agent.list(),
    ]);
    // The default agent is listed first.
    const agent = agents.find((candidate) => candidate.id === info.agent) ?? agents[0];
    const rules = [...(agent?.permissions ?? []), ...(info.permissions ?? [])];
    return rules.map(({ action, resource, effect }) => ({ permission: action, pattern: resource, action: effect }));
  }

  async transcript({ id }: Session, from?: string): Promise<TranscriptMessage[]> {
    const messages = await this.ctx.session.context({ sessionID: id });
    return messagesFrom([...messages], (message) => message.id === from).flatMap(toTranscript);
  }

  async availableModels(): Promise<Set<string>> {
    const { data } = await this.ctx.model.list();
    return new Set(data.filter(({ enabled }) => enabled).map(({ providerID, id }) => `${providerID}/${id}`));
  }

  async hasModel(model: string): Promise<boolean> {
    return (await this.availableModels()).has(model);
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
    const { session } = this.ctx;
    const inherited = (await session.get({ sessionID: parent.id })).permissions ?? [];
    const permissions = [...inherited, ...denied.map((action) => ({ action, resource: "*", effect: "deny" as const }))];
    const { id: sessionID } = await session.create({
      parentID: parent.id,
      title,
      agent,
      model: model ? modelRef(model) : undefined,
      permissions,
    });
    const interrupt = (): void => void session.interrupt({ sessionID }).catch(() => {});
    signal.addEventListener("abort", interrupt);
    try {
      await session.prompt({ sessionID, text: prompt });
      await session.wait({ sessionID });
      signal.throwIfAborted();
      return await lastAnswer(this.ctx, sessionID);
    } finally {
      signal.removeEventListener("abort", interrupt);
      if (isTemporary) await session.remove({ sessionID }).catch(() => {});
    }
  }

  wake({ id }: Session, text: string): Promise<unknown> {
    return this.ctx.session.synthetic({ sessionID: id, text, description: "Continued by a hook" });
  }

  /** 2.x registers a server's tools a moment after it calls the server connected. Until then it counts as pending. */
  async serverStatus(): Promise<Map<string, string>> {
    const [{ data }, tools] = await Promise.all([this.ctx.mcp.list(), this.ctx.tool.list()]);
    const isRegistering = (server: string): boolean => {
      const prefix = `${server.replace(/[^\w-]/g, "_")}_`;
      const since = this.connectedSince.get(server) ?? Date.now();
      this.connectedSince.set(server, since);
      return Date.now() - since < TOOL_REGISTRATION_MS && !tools.some(({ id }) => id.startsWith(prefix));
    };
    return new Map(
      data.map(({ name, status: { status } }) => [
        name,
        status === "connected" && isRegistering(name) ? "pending" : status,
      ]),
    );
  }

  /** 2.x gives a server plugin no way to the user. With ocb's TUI running, the daemon sends notices there instead. */
  show({ text }: Notice): void {
    console.error(`ocb: ${withoutControls(text)}`);
  }
}
