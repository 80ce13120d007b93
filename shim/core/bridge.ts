// One project's connection to the daemon: the index, session events, and what the daemon says unasked.

import { type Client, createClient, DaemonError } from "../../protocol/client.ts";
import type { ClientContext } from "../../protocol/context.ts";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import type { Push, Question } from "../../protocol/frames.ts";
import { HIDDEN_SESSION_PREFIX } from "../../protocol/hidden-session.ts";
import type { HostIndex } from "../../protocol/host-index.ts";
import { hostVersionProblem } from "../../protocol/host-names.ts";
import type { Notice } from "../../protocol/notice.ts";
import { resolutionLog } from "../../protocol/resolution-log.ts";
import type { EventOf, Outcome, SessionEvent } from "../../protocol/session.ts";
import { subscribe } from "../../protocol/subscribe.ts";
import { messageOf } from "../../protocol/text.ts";
import { Passes } from "./passes.ts";
import type { HostPort } from "./port.ts";
import { addState, type Session, sessionOf, sessions, stateOf } from "./session.ts";

export class Bridge {
  readonly context: ClientContext;
  /** Absent until a daemon has answered. */
  index?: HostIndex;
  /** The session that the user has just left with /new. */
  cleared?: string;
  private readonly client: Client;
  private readonly closing = new AbortController();
  private readonly passes = new Passes();
  private readonly said = new Set<string>();
  private refreshing: Promise<unknown> = Promise.resolve();
  private isWatching = false;

  constructor(
    readonly port: HostPort,
    directory: string,
    options: Record<string, unknown> = {},
  ) {
    const env = { ...process.env };
    this.context = { host: port.kind, pid: process.pid, directory, env, options };
    this.client = createClient(env);
  }

  session(id: string): Promise<Session> {
    return sessionOf(id, this.context.directory, this.port);
  }

  /** Never throws: OpenCode starts with or without a daemon. */
  async load(): Promise<HostIndex | undefined> {
    try {
      this.index = await fetchIndex(this.client, this.context, { held: this.index });
      if (this.context.env.OPENCODE_AGENT_PLUGIN_SUPPORT_DEBUG === "1") {
        const { plugins } = await this.client.call("plugins", { context: this.context });
        for (const line of resolutionLog(plugins)) console.error(line);
      }
    } catch (error) {
      this.reportOutage(error);
    }
    return this.index;
  }

  /** Fetches the index again, and hands it to the host if it differs. */
  refresh(): Promise<unknown> {
    this.passes.dropAll();
    this.refreshing = this.refreshing.then(async () => {
      const before = this.index?.revision;
      const index = await this.load();
      if (index && index.revision !== before)
        await this.port.update(index).catch((error) => this.sayOnce("error", messageOf(error)));
    });
    return this.refreshing;
  }

  watch(): void {
    if (this.isWatching) return;
    this.isWatching = true;
    let hasMissedChanges = !this.index;
    const onPush = (push: Push): void => {
      if (push.type === "changed") void this.refresh();
      if (push.type === "reload") this.port.reload().catch((error) => this.sayOnce("error", messageOf(error)));
      if (push.type === "cleared") this.cleared = push.session;
    };
    const onConnection = (isConnected: boolean): void => {
      this.passes.dropAll();
      if (isConnected && hasMissedChanges) void this.refresh();
      hasMissedChanges = !isConnected;
    };
    subscribe(
      this.client,
      () => ({ context: this.context, role: "shim" }),
      { onPush, onConnection },
      this.closing.signal,
    );
  }

  close(): void {
    this.closing.abort();
  }

  /** Through ocb's TUI where there is one. */
  async say(notice: Notice): Promise<void> {
    const call = this.client.call("notify", { context: this.context, notice }, { neverStart: true });
    if (!(await call.catch(() => undefined))?.isShown) this.port.show(notice);
  }

  sayOnce(level: Notice["level"], text: string): void {
    if (this.said.has(text)) return;
    this.said.add(text);
    void this.say({ level, text });
  }

  checkHostVersion(version: string): void {
    const problem = hostVersionProblem(version);
    if (problem) this.sayOnce("warning", `${problem} Run \`opencode upgrade\`.`);
  }

  /** Says why once, however many calls then fail for the same reason. */
  reportOutage(error: unknown): void {
    if (error instanceof DaemonError && error.kind === "aborted") return;
    const text = `Claude plugins may be inactive. ${messageOf(error)}`;
    if (!this.said.has(text)) this.port.show({ level: "warning", text });
    this.said.add(text);
  }

  /** Throws a DaemonError when there is no answer. */
  async send(session: Session, event: SessionEvent): Promise<Outcome> {
    if (event.type === "prompt") this.passes.dropAll();
    const request = { context: this.context, session: stateOf(session), event };
    const outcome = await this.client.call("event", request, {
      signal: event.type === "end" ? undefined : session.turn.signal,
      onPush: (push) => this.receive(push, session),
      onQuestion: (question) => this.answer(question, session),
    });
    if (outcome.state) addState(session, outcome.state);
    session.halt ??= outcome.halt;
    return outcome;
  }

  /** As `send`, unless the daemon has said already that there is nothing to decide. */
  async sendCall(session: Session, event: EventOf<"beforeTool">): Promise<Outcome> {
    if (this.passes.covers(session, event.call)) return { isFinal: true };
    const keep = this.passes.keeperFor(session, event.call);
    const outcome = await this.send(session, event);
    keep(outcome.pass);
    return outcome;
  }

  /** For events that can go on without the daemon. */
  async trySend(session: Session, event: SessionEvent): Promise<Outcome | undefined> {
    if (session.isHidden) return {};
    return this.send(session, event).catch((error) => void this.reportOutage(error));
  }

  async callTool(
    request: { session: string; message: string; name: string; input: Record<string, unknown> },
    signal: AbortSignal,
    askUser: (permission: string, pattern: string) => Promise<unknown>,
  ): Promise<string> {
    const onQuestion = async (question: Question): Promise<boolean | null> =>
      question.type === "permission" ? askUser(question.permission, question.pattern).then(() => true) : null;
    const reply = await this.client.call(
      "tool",
      { context: this.context, ...request },
      { signal, onQuestion, repeatable: true },
    );
    return reply.text;
  }

  /** The model to use in place of the session's, if the user has it. */
  async usableModel(model: string | undefined): Promise<string | undefined> {
    return model && (await this.port.hasModel(model)) ? model : undefined;
  }

  private receive(push: Push, session: Session): void {
    if (push.type === "notice") this.port.show(push);
    if (push.type !== "late") return;
    // A subagent that has finished hears nothing more, so its parent does.
    const receiver = session.isBusy ? session : (sessions.get(session.rootId) ?? session);
    if (push.wake && !receiver.isBusy) {
      Object.assign(receiver, { isBusy: true, turnStartedAt: Date.now() });
      this.port.wake(receiver, push.context.join("\n")).catch(() => {
        receiver.isBusy = false;
        receiver.pending.push(...push.context);
      });
      return;
    }
    receiver.pending.push(...push.context);
    receiver.mustWake ||= push.wake;
  }

  private async answer(question: Question, session: Session): Promise<unknown> {
    if (question.type === "rules") return this.port.rules(session);
    if (question.type === "transcript") return this.port.transcript(session, question.from);
    if (question.type !== "model") return null;
    return this.port.runChild({
      parent: session,
      title: `${HIDDEN_SESSION_PREFIX}hook`,
      prompt: question.prompt,
      model: (await this.usableModel(question.model)) ?? session.model,
      denied: question.denied,
      isTemporary: true,
      signal: AbortSignal.any([session.turn.signal, AbortSignal.timeout(question.timeoutMs)]),
    });
  }
}
