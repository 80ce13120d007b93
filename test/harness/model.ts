// A scripted model on loopback. It speaks Anthropic's API to Claude Code and OpenAI's to OpenCode.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ModelRequest {
  model: string;
  system: string;
  /** Everything after the system prompt, tool results included. */
  conversation: string;
  /** `system` and `conversation`. */
  text: string;
  toolResults: string[];
  tools: string[];
  body: any;
}

export interface ToolUse {
  tool: string;
  input: Record<string, unknown>;
}

export interface Reply {
  text?: string;
  calls?: ToolUse[];
  /** Fails the request with this status. */
  status?: number;
  inputTokens?: number;
  /** Streams the text word by word, this far apart. */
  wordDelayMs?: number;
}

/** A function may wait, which holds the turn open. */
export type Step = string | Reply | ((request: ModelRequest) => string | Reply | Promise<string | Reply>);

export const call = (tool: string, input: Record<string, unknown> = {}): Reply => ({ calls: [{ tool, input }] });

const textOf = (content: any): string =>
  typeof content === "string"
    ? content
    : (content ?? []).map((block: any) => block.text ?? textOf(block.content)).join("\n");

function normalise(body: any): ModelRequest {
  const messages = [...body.messages];
  const system = textOf(messages[0]?.role === "system" ? messages.shift().content : body.system);
  const conversation = messages.map((message) => textOf(message.content)).join("\n");
  const toolResults = messages.flatMap((message) => {
    if (message.role === "tool") return [textOf(message.content)];
    const blocks = Array.isArray(message.content) ? message.content : [];
    return blocks.filter((block: any) => block.type === "tool_result").map((block: any) => textOf(block.content));
  });
  const tools = (body.tools ?? []).map((tool: any) => tool.function?.name ?? tool.name);
  return { model: body.model, system, conversation, text: `${system}\n${conversation}`, toolResults, tools, body };
}

const SUMMARY_REQUEST = /^## Objective$(?!\n- Summary\.)|create a detailed summary of the conversation/m;
const SUMMARY = "## Objective\n- Summary.";

const CHUNK_LENGTH = 2_000_000;

let callCount = 0;

async function streamOpenAi(response: ServerResponse, reply: Reply) {
  const send = (delta: object, finish_reason: string | null = null, usage?: object) =>
    response.write(
      `data: ${JSON.stringify({ id: "r", object: "chat.completion.chunk", model: "m", choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`,
    );
  const words = reply.wordDelayMs ? (reply.text ?? "").split(/(?<= )/) : reply.text ? [reply.text] : [];
  for (const content of words) {
    send({ role: "assistant", content });
    if (reply.wordDelayMs) await new Promise((resolve) => setTimeout(resolve, reply.wordDelayMs));
  }
  for (const [index, { tool, input }] of (reply.calls ?? []).entries()) {
    const call = { index, id: `call_${++callCount}`, type: "function", function: { name: tool, arguments: "" } };
    send({ role: "assistant", tool_calls: [call] });
    // 2.x limits the size of one event.
    const text = JSON.stringify(input);
    for (let start = 0; start < text.length; start += CHUNK_LENGTH) {
      send({ tool_calls: [{ index, function: { arguments: text.slice(start, start + CHUNK_LENGTH) } }] });
    }
  }
  const [prompt_tokens, completion_tokens] = [reply.inputTokens ?? 10, Math.max(5, words.length)];
  const usage = { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
  send({}, reply.calls ? "tool_calls" : "stop", usage);
  response.end("data: [DONE]\n\n");
}

function streamAnthropic(response: ServerResponse, reply: Reply, model: string) {
  const send = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const usage = { input_tokens: reply.inputTokens ?? 10, output_tokens: 5 };
  send("message_start", {
    message: { id: `msg_${++callCount}`, type: "message", role: "assistant", model, content: [], usage },
  });
  const blocks = [
    ...(reply.text
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: reply.text },
          ],
        ]
      : []),
    ...(reply.calls ?? []).map(({ tool, input }) => [
      { type: "tool_use", id: `toolu_${++callCount}`, name: tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]),
  ];
  for (const [index, [content_block, delta]] of blocks.entries()) {
    send("content_block_start", { index, content_block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason: reply.calls ? "tool_use" : "end_turn" }, usage });
  send("message_stop");
  response.end();
}

export class ScriptedModel {
  /** The requests that the script answered, in order. */
  requests: ModelRequest[] = [];
  /** The requests without tools: titles, summaries and hidden calls. */
  sideRequests: ModelRequest[] = [];
  /** Answers a request outside the script's order. Undefined leaves it to the script, or to the default. */
  aside: (request: ModelRequest) => string | Reply | undefined | Promise<string | Reply | undefined> = () => undefined;
  /** Rewrites a scripted call for the host that is asking. */
  translate: (use: ToolUse) => ToolUse = (use) => use;
  private steps: Step[] = [];

  private readonly server = createServer(async (request, response) => {
    const isAnthropic = /\/messages(\?|$)/.test(request.url ?? "");
    if (!isAnthropic && !request.url?.endsWith("/chat/completions")) return response.writeHead(404).end("{}");
    const normalised = normalise(await json(request));
    const reply = await this.replyTo(normalised);
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json" });
      return response.end(
        JSON.stringify({ type: "error", error: { type: "invalid_request_error", message: reply.text } }),
      );
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    return isAnthropic ? streamAnthropic(response, reply, normalised.model) : streamOpenAi(response, reply);
  });

  static async start() {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Starts a new script and forgets earlier requests. Past its end, the model says "Done." */
  script(steps: Step[] = []) {
    this.steps = [...steps];
    this.requests = [];
    this.sideRequests = [];
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async replyTo(request: ModelRequest): Promise<Reply> {
    const aside = await this.aside(request);
    // Claude Code and 2.x ask for a summary with the tools still attached.
    const isSummary = SUMMARY_REQUEST.test(textOf(request.body.messages.at(-1)?.content));
    const isScripted = aside === undefined && request.tools.length > 0 && !isSummary;
    (isScripted ? this.requests : this.sideRequests).push(request);
    const step = isScripted ? (this.steps.shift() ?? "Done.") : (aside ?? (isSummary ? SUMMARY : "Summary."));
    const answer = typeof step === "function" ? await step(request) : step;
    return typeof answer === "string" ? { text: answer } : { ...answer, calls: answer.calls?.map(this.translate) };
  }
}
