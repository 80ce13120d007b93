// MCP and language servers in Claude's format.
import { z } from "zod";
import { type JsonObject, objectOr } from "../files/json.ts";
import { describeIssue } from "./issues.ts";
import type { Plugin, Server } from "./model.ts";

const strings = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({});
const words = z.array(z.string()).default([]);

const stdioServer = z.object({ command: z.string().min(1), args: words, env: strings });
const remoteServer = z.object({ url: z.string().min(1), headers: strings });

const languageServer = z.object({
  command: z.string().min(1),
  args: words,
  extensionToLanguage: z.record(z.string(), z.string()).refine((map) => Object.keys(map).length > 0, "is empty"),
  env: strings,
  transport: z.literal("stdio", "OpenCode speaks only stdio").optional(),
  initializationOptions: z.record(z.string(), z.unknown()).optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
});

export function skipServer(plugin: Plugin, file: string, name: string, reason: string): void {
  plugin.skippedServers.push({ name, reason });
  plugin.inputs.warn(file, `MCP server "${name}" is skipped: ${reason}.`);
}

function toServer(name: string, file: string, raw: JsonObject): Server | string {
  const identity = { name, file, format: "claude" as const };
  const { type = "stdio" } = raw;
  if (raw.url && !raw.type && !raw.command) return 'it has a "url" but no "type"';
  if (type === "stdio") {
    const parsed = stdioServer.safeParse(raw);
    return parsed.success ? { ...identity, type, ...parsed.data } : describeIssue(parsed.error);
  }
  if (type !== "http" && type !== "streamable-http" && type !== "sse") return `OpenCode has no "${type}" transport`;
  const parsed = remoteServer.safeParse(raw);
  return parsed.success
    ? { ...identity, type: type === "sse" ? type : "http", ...parsed.data }
    : describeIssue(parsed.error);
}

/** Takes the servers with or without their `mcpServers` wrapper. A later one replaces an earlier of its name. */
export function addServers(plugin: Plugin, file: string, json: JsonObject): void {
  for (const [name, value] of Object.entries(objectOr(json.mcpServers ?? json))) {
    if (name === "$schema") continue;
    const raw = objectOr(value);
    const server = toServer(name, file, raw);
    plugin.servers = plugin.servers.filter((earlier) => earlier.name !== name);
    if (typeof server === "string") {
      skipServer(plugin, file, name, server);
      continue;
    }
    plugin.servers.push(server);
    const warn = (text: string): void => plugin.inputs.warn(file, `MCP server "${name}" ${text}.`);
    if (server.type === "sse") warn("uses legacy SSE, which only OpenCode 1.x speaks");
    if (raw.oauth) warn("has an OAuth registration of Claude's, which is dropped; OpenCode's own login applies");
    if (raw.headersHelper) warn('has a "headersHelper", which OpenCode does not run');
  }
}

export function addLanguageServers(plugin: Plugin, file: string, json: JsonObject): void {
  for (const [name, raw] of Object.entries(objectOr(json.lspServers ?? json))) {
    if (name === "$schema") continue;
    const parsed = languageServer.safeParse(raw);
    if (!parsed.success) {
      plugin.inputs.warn(file, `Language server "${name}" is skipped: ${describeIssue(parsed.error)}.`);
      continue;
    }
    const { command, args, extensionToLanguage, env, initializationOptions, settings } = parsed.data;
    // OpenCode sends one object both at start-up and as the settings.
    const initialization = (settings || initializationOptions) && { ...settings, ...initializationOptions };
    const extensions = Object.keys(extensionToLanguage).map((extension) => extension.replace(/^\.?/, "."));
    plugin.languageServers = plugin.languageServers.filter((earlier) => earlier.name !== name);
    plugin.languageServers.push({ name, file, command: [command, ...args], extensions, env, initialization });
    plugin.inputs.warn(file, `Language server "${name}" runs only in OpenCode 1.x: 2.x has no LSP support.`);
  }
}
