// 1.x's HTTP API, through the client that a plugin is given. That client's typed methods lag behind the server.
import type { PluginInput } from "@opencode-ai/plugin";

interface RawClient {
  request(options: {
    method: string;
    url: string;
    body?: unknown;
    headers: object;
  }): Promise<{ data?: unknown; error?: unknown }>;
}

export type Api = <Reply = unknown>(method: "GET" | "POST" | "DELETE", url: string, body?: object) => Promise<Reply>;

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  metadata?: Record<string, unknown>;
  tool?: string;
  callID?: string;
  state?: { status: string; input: Record<string, unknown>; output?: string; error?: string };
}

export interface HostError {
  name: string;
  data?: { message?: string; statusCode?: number };
}

export interface Message {
  info: { id: string; sessionID: string; role: "user" | "assistant"; time: { created: number }; error?: HostError };
  parts: Part[];
}

export function createApi({ client }: PluginInput): Api {
  const raw = (client as unknown as { _client: RawClient })._client;
  return async <Reply>(method: string, url: string, body?: object): Promise<Reply> => {
    const { data, error } = await raw.request({ method, url, body, headers: { "content-type": "application/json" } });
    if (error) throw new Error((error as HostError).data?.message ?? `OpenCode refused ${method} ${url}.`);
    return data as Reply;
  };
}

export function lastText({ parts }: Message): string {
  return parts.findLast(({ type }) => type === "text")?.text ?? "";
}
