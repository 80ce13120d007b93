// One event of one session, while the daemon works out what the host must do about it.
import type { ClientContext, PermissionRule } from "../../protocol/context.ts";
import type { Notice } from "../../protocol/notice.ts";
import { homeDirectory } from "../../protocol/paths.ts";
import type { Outcome, SessionState } from "../../protocol/session.ts";
import type { Agent } from "../components/model.ts";
import { UserError } from "../errors.ts";
import type { Named } from "../index/names.ts";
import type { Project } from "../index/project.ts";
import { lastView, type View } from "../index/view.ts";
import type { Places } from "../permissions/claude-rules.ts";
import type { Exchange } from "../server/exchange.ts";
import { broadcast } from "../server/watchers.ts";
import { claudeAgentName } from "./delegation.ts";
import { Recent } from "./recent.ts";

const RULES_DEADLINE_MS = 10_000;
const MAX_NOTICE_LENGTH = 4000;

const warned = new Recent<true>(1000);

export class Occasion {
  readonly outcome: Outcome = {};
  /** Ends the hooks that are waited for. Absent where they should outlive the client. */
  signal: AbortSignal | undefined;
  private knownRules?: Promise<PermissionRule[]>;
  private knownView?: View;

  constructor(
    readonly context: ClientContext,
    readonly session: SessionState,
    readonly project: Project,
    readonly exchange: Exchange,
  ) {
    this.signal = exchange.signal;
  }

  get places(): Places {
    return { directory: this.project.directory, home: homeDirectory(this.context.env) };
  }

  view(): View {
    this.knownView ??= lastView(this.project, this.context);
    return this.knownView;
  }

  rules(): Promise<PermissionRule[]> {
    this.knownRules ??= this.exchange.ask({ type: "rules" }, RULES_DEADLINE_MS).then((rules) => {
      if (!rules) throw new UserError("OpenCode did not give its permission rules.");
      return rules;
    });
    return this.knownRules;
  }

  /** The plugin's agent that the session runs as. */
  agent(): Named<Agent> | undefined {
    const { agent } = this.session;
    return agent
      ? this.view()
          .names.agentsByForm.get(agent)
          ?.find(({ listed }) => listed === agent)
      : undefined;
  }

  agentType(): string {
    return this.agent()?.qualified ?? claudeAgentName(this.session.agent ?? "");
  }

  remember(key: "invoked" | "spent" | "allowedTools" | "disallowedTools", values: string[]): void {
    if (values.length > 0)
      this.outcome.state = { ...this.outcome.state, [key]: [...(this.outcome.state?.[key] ?? []), ...values] };
  }

  addContext(texts: string[]): void {
    if (texts.length > 0) this.outcome.context = [...(this.outcome.context ?? []), ...texts];
  }

  /** ocb's TUI shows it where there is one. Otherwise the shim does what its host allows. */
  notify(level: Notice["level"], text: string): void {
    const push = {
      type: "notice",
      level,
      text: text.slice(0, MAX_NOTICE_LENGTH),
      session: this.session.rootId,
    } as const;
    if (!broadcast(this.context.directory, "tui", push)) this.exchange.push(push);
  }

  /** A hook that fails on every call is reported once in a session. */
  warnOnce(subject: string, text: string): void {
    const key = `${this.session.rootId}\0${subject}`;
    if (!warned.get(key)) this.notify("warning", text);
    warned.set(key, true);
  }
}
