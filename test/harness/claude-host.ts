import { randomUUID } from "node:crypto";
import { Host, type Session, type SessionOptions } from "./host.ts";
import type { Step, ToolUse } from "./model.ts";
import { BINARIES } from "./sandbox.ts";

const TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "Agent", "Skill", "mcp__plugin_demo_srv"];

/** The real Claude Code, one process for each turn. */
export class ClaudeHost extends Host {
  readonly kind = "claude";

  private async print(args: string[], cwd = this.sandbox.project) {
    const env = { ANTHROPIC_BASE_URL: this.model.url, ANTHROPIC_API_KEY: "test" };
    const flags = ["--output-format", "stream-json", "--verbose", "--permission-mode", "default"];
    const { stdout, stderr } = await this.sandbox.run(BINARIES.claude, ["-p", ...args, ...flags], { cwd, env });
    const lines = stdout.split("\n").filter((line) => line.startsWith("{"));
    return { messages: lines.map((line) => JSON.parse(line)), stderr };
  }

  async session(options: SessionOptions = {}): Promise<Session> {
    const id = randomUUID();
    const allowed = TOOLS.filter((tool) => !options.askFor?.includes(tool));
    let isStarted = false;
    const send = (text: string, script?: Step[]) =>
      this.turn(script, async () => {
        const args = [text, isStarted ? "--resume" : "--session-id", id, "--allowedTools", allowed.join(",")];
        isStarted = true;
        const { messages, stderr } = await this.print(args, options.directory);
        const isForUser = (message: any) => ["system", "result"].includes(message.type) && message.subtype !== "init";
        const shown = messages.filter(isForUser).map((message) => message.content ?? message.result ?? "");
        const denials = messages.flatMap((message) => message.permission_denials ?? []);
        return { shown: [...shown, stderr].join("\n"), asks: denials.map((denial) => denial.tool_name) };
      });
    return { id, send, compact: () => send("/compact") };
  }

  /** Claude's own report of what it loaded. It starts no MCP server. */
  async init(directory?: string) {
    this.model.script();
    const { messages } = await this.print(["hello", "--strict-mcp-config"], directory);
    return messages.find((message) => message.subtype === "init");
  }

  async list(directory?: string) {
    const init = await this.init(directory);
    return { commands: init.slash_commands, agents: init.agents, skills: init.skills };
  }

  async stop() {}

  protected translate({ tool, input }: ToolUse): ToolUse {
    return { tool, input: tool === "Agent" ? { description: "Task", run_in_background: false, ...input } : input };
  }
}
