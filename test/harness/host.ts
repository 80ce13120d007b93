// What a test can do with any of the three hosts.
import type { ModelRequest, ScriptedModel, Step, ToolUse } from "./model.ts";
import type { Sandbox } from "./sandbox.ts";

export type OpenCodeKind = "v1" | "v2";
export type HostKind = "claude" | OpenCodeKind;

export const OPENCODE_HOSTS: OpenCodeKind[] = ["v1", "v2"];
export const ALL_HOSTS: HostKind[] = ["claude", ...OPENCODE_HOSTS];

export interface Turn {
  /** What reached the model, subagents' requests included. */
  requests: ModelRequest[];
  /** The last request, or an empty one when there was none. */
  last: Pick<ModelRequest, "text" | "system" | "conversation" | "toolResults" | "tools">;
  /** Errors and notices that the user was shown. Some follow the turn, so poll for them. */
  shown: string;
  /** The permission requests that were left for the user. */
  asks: string[];
}

export interface SessionOptions {
  directory?: string;
  agent?: string;
  /** `provider/model`, for OpenCode. */
  model?: string;
  /** The user's reply to each permission request. Default: reject, with a message. */
  approve?: boolean;
  /** Claude's tools that need the user's consent. OpenCode takes that from the project's config. */
  askFor?: string[];
}

export interface Session {
  id: string;
  /** Types a prompt or a slash command, and waits until the session is at rest. */
  send(text: string, script?: Step[]): Promise<Turn>;
  compact(): Promise<Turn>;
}

export interface Listing {
  commands: string[];
  agents: string[];
  skills: string[];
}

export abstract class Host {
  abstract readonly kind: HostKind;

  constructor(
    readonly sandbox: Sandbox,
    readonly model: ScriptedModel,
  ) {}

  abstract session(options?: SessionOptions): Promise<Session>;
  abstract list(directory?: string): Promise<Listing>;
  abstract stop(): Promise<void>;
  /** Scripts name tools as Claude does; any other name passes through. */
  protected abstract translate(use: ToolUse): ToolUse;

  /** One turn in a new session. */
  async send(text: string, script?: Step[], options?: SessionOptions) {
    return (await this.session(options)).send(text, script);
  }

  protected async turn(script: Step[] | undefined, run: () => Promise<Pick<Turn, "shown" | "asks">>): Promise<Turn> {
    this.model.translate = (use) => this.translate(use);
    this.model.script(script);
    const seen = await run();
    const { requests } = this.model;
    const nothing = { text: "", system: "", conversation: "", toolResults: [], tools: [] };
    return Object.assign(seen, { requests, last: requests.at(-1) ?? nothing });
  }
}
