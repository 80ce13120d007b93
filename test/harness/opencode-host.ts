// What 1.x and 2.x share: a `serve` process, its event stream, and the way a turn comes to rest.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { ResultPromise } from "execa";
import { Host, type OpenCodeKind, type SessionOptions } from "./host.ts";
import type { Step, ToolUse } from "./model.ts";
import { BINARIES } from "./sandbox.ts";

const PASSWORD = "test";

const TOOL_NAMES: Record<string, [v1: string, v2: string]> = {
  Bash: ["bash", "shell"],
  Agent: ["task", "subagent"],
  Read: ["read", "read"],
  Write: ["write", "write"],
  Edit: ["edit", "edit"],
  Glob: ["glob", "glob"],
  Grep: ["grep", "grep"],
  Skill: ["skill", "skill"],
  Patch: ["apply_patch", "patch"],
};

const FIELD_NAMES: Record<string, [v1: string, v2: string]> = {
  file_path: ["filePath", "path"],
  old_string: ["oldString", "oldString"],
  new_string: ["newString", "newString"],
  subagent_type: ["subagent_type", "agent"],
  skill: ["name", "id"],
};

/** Given 0, 1.x prefers one fixed port, where a connection may still lead to a host that has stopped. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export function translateUse(kind: OpenCodeKind, { tool, input }: ToolUse): ToolUse {
  const column = kind === "v1" ? 0 : 1;
  const mcp = /^mcp__(?:plugin_)?(.+)__(.+)$/.exec(tool);
  if (mcp) return { tool: `${mcp[1]}_${mcp[2]}`, input };
  if (!TOOL_NAMES[tool]) return { tool, input };
  const fields = Object.entries(tool === "Agent" ? { description: "Task", ...input } : input);
  const renamed = fields.map(([name, value]) => [FIELD_NAMES[name]?.[column] ?? name, value]);
  return { tool: TOOL_NAMES[tool][column], input: Object.fromEntries(renamed) };
}

/** Filled by the event stream while a turn runs. */
export interface Observed {
  shown: string[];
  asks: string[];
  approve: boolean;
}

export abstract class OpenCodeHost extends Host {
  abstract override readonly kind: OpenCodeKind;
  url = "";
  /** What the user was shown since the host started. */
  readonly everShown: string[] = [];
  protected observed: Observed = { shown: [], asks: [], approve: false };
  private server?: ResultPromise;
  private readonly stopping = new AbortController();

  protected abstract readonly eventPath: string;
  protected abstract onEvent(event: any): Promise<void>;
  /** The arguments of `opencode run` that send this text. */
  protected abstract runArguments(text: string): string[];

  async start(env: Record<string, string> = {}) {
    const passwords = { OPENCODE_PASSWORD: PASSWORD, OPENCODE_SERVER_PASSWORD: PASSWORD };
    const options = { env: { ...passwords, ...env }, buffer: false, all: true, forceKillAfterDelay: 3000 };
    const server = this.sandbox.run(
      BINARIES[this.kind],
      ["serve", "--port", String(await freePort())],
      options,
    ) as ResultPromise;
    this.server = server;
    let output = "";
    this.url = await new Promise<string>((resolve, reject) => {
      server.all!.on("data", (chunk) => {
        output += chunk;
        // All that 2.x lets a plugin say to a user who has no TUI.
        if (String(chunk).includes("ocb: ")) this.show(String(chunk));
        const url = /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(output)?.[0];
        if (url) resolve(url);
      });
      void server.then(() => reject(new Error(`opencode serve ended: ${output}`)));
    });
    const events = await this.fetch(this.eventPath).catch(async (cause) => {
      await this.stop();
      throw new Error(`opencode serve does not answer: ${output}`, { cause });
    });
    // The stream ends with an error when the host stops.
    this.readEvents(events).catch(() => {});
    return this;
  }

  get pid() {
    return this.server!.pid!;
  }

  fetch(path: string, body?: object, directory = this.sandbox.project, method = body ? "POST" : "GET") {
    return fetch(this.url + path, {
      method,
      body: body && JSON.stringify(body),
      signal: this.stopping.signal,
      headers: {
        "content-type": "application/json",
        "x-opencode-directory": encodeURIComponent(directory),
        authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`,
      },
    });
  }

  /** Throws unless the host answers with success. */
  async api(path: string, body?: object, directory?: string, method?: string): Promise<any> {
    const response = await this.fetch(path, body, directory, method);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** One turn of `opencode run`, in a process of its own. It needs no `start`. */
  async run(text: string, script?: Step[], options: { directory?: string; flags?: string[] } = {}) {
    let result = { stdout: "", exitCode: undefined as number | undefined };
    const turn = await this.turn(script, async () => {
      const args = ["run", "--title", "test", ...(options.flags ?? []), ...this.runArguments(text)];
      const cwd = options.directory ?? this.sandbox.project;
      const { stdout, stderr, exitCode } = await this.sandbox.run(BINARIES[this.kind], args, { cwd });
      result = { stdout, exitCode };
      return { shown: `${stdout}\n${stderr}`, asks: [] };
    });
    return { ...turn, ...result };
  }

  async stop() {
    this.stopping.abort();
    this.server?.kill();
    await this.server;
  }

  protected show(text: string) {
    this.observed.shown.push(text);
    this.everShown.push(text);
  }

  protected translate(use: ToolUse) {
    return translateUse(this.kind, use);
  }

  protected observe(script: Step[] | undefined, options: SessionOptions, run: () => Promise<void>) {
    return this.turn(script, async () => {
      const observed: Observed = { shown: [], asks: [], approve: options.approve ?? false };
      this.observed = observed;
      await run();
      return {
        get shown() {
          return observed.shown.join("\n");
        },
        asks: observed.asks,
      };
    });
  }

  private async readEvents(response: Response) {
    let partial = "";
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop()!;
      for (const line of lines.filter((candidate) => candidate.startsWith("data:"))) {
        // A request that ocb has answered in the meantime is gone when the reply to it arrives.
        this.onEvent(JSON.parse(line.slice(5))).catch(() => {});
      }
    }
  }
}

export function splitCommand(text: string) {
  const match = /^\/(\S+)\s?(.*)$/s.exec(text);
  return match ? { name: match[1]!, rest: match[2]! } : undefined;
}
