// An Agent Plugins package's mcp.json. Each server is validated alone, by the standard's strict rules.
import { validateHeaderName, validateHeaderValue } from "node:http";
import { isIPv4 } from "node:net";
import { join, resolve } from "node:path";
import { z } from "zod";
import { Inputs } from "../files/inputs.ts";
import { isObject, readJson } from "../files/json.ts";
import { isInside } from "../files/paths.ts";
import { isContained, schemaProblem } from "./agent-plugin-manifest.ts";
import { describeIssue } from "./issues.ts";
import type { Plugin, Server } from "./model.ts";
import { skipServer } from "./servers.ts";

const strings = z.record(z.string(), z.string()).default({});

/** Reads the raw text too, since `URL` hides an empty fragment and rewrites hosts such as 127.1. */
function isAllowedUrl(text: string): boolean {
  const [, scheme, authority = ""] = /^(https?):\/\/([^/?#\\]+)/i.exec(text) ?? [];
  if (!scheme || !URL.canParse(text) || /[#\s]/.test(text) || authority.includes("@")) return false;
  const host = authority.replace(/:\d*$/, "").toLowerCase();
  const isLoopback =
    host === "localhost" || (isIPv4(host) && host.startsWith("127.")) || new URL(text).hostname === "[::1]";
  return scheme.toLowerCase() === "https" || isLoopback;
}

function areValidHeaders(headers: Record<string, string>): boolean {
  try {
    for (const [name, value] of Object.entries(headers)) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch {
    return false;
  }
  const names = Object.keys(headers);
  return new Set(names.map((name) => name.toLowerCase())).size === names.length;
}

const serverSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("stdio"),
    command: z.string().regex(/^(\.\/.+|[^/\\]+)$/, "must be a bare name or start with ./"),
    args: z.array(z.string()).default([]),
    env: strings.refine(
      (env) => !("PLUGIN_ROOT" in env || "PLUGIN_DATA" in env),
      "must not set PLUGIN_ROOT or PLUGIN_DATA",
    ),
    cwd: z
      .string()
      .regex(/^(\.\/|\$\{PLUGIN_(ROOT|DATA)\}(\/|$))/, "must start with ./, ${PLUGIN_ROOT} or ${PLUGIN_DATA}")
      .default("./"),
  }),
  z.strictObject({
    type: z.enum(["streamable-http", "sse"]),
    url: z.string().refine(isAllowedUrl, "must be HTTPS, or HTTP on loopback, without user info or fragment"),
    headers: strings.refine(areValidHeaders, "must be valid HTTP headers, each named once"),
  }),
]);

function staysInside(plugin: Plugin, relative: string): boolean {
  const path = resolve(plugin.root, relative);
  plugin.inputs.kind(path);
  return isInside(plugin.root, path) && isContained(new Inputs(), plugin.root, path);
}

function toServer(plugin: Plugin, name: string, file: string, raw: unknown): Server | string {
  const parsed = serverSchema.safeParse(raw);
  if (!parsed.success) return describeIssue(parsed.error);
  const { data } = parsed;
  const identity = { name, file, format: "agent-plugins" as const };
  if (data.type !== "stdio") {
    if (data.type === "sse") return "OpenCode cannot start a connection with legacy SSE";
    return { ...identity, ...data, type: "http" };
  }
  const isLocal = data.command.startsWith("./");
  if (isLocal && !staysInside(plugin, data.command)) return '"command" resolves outside the plugin';
  // A folder below the data directory is checked once that directory is known.
  const isInData = data.cwd.startsWith("${PLUGIN_DATA}");
  if (!isInData && !staysInside(plugin, data.cwd.replace("${PLUGIN_ROOT}", ".")))
    return '"cwd" resolves outside the plugin';
  return { ...identity, ...data, command: isLocal ? resolve(plugin.root, data.command) : data.command };
}

/** Servers that the plugin has already keep their definition. */
export function addAgentPluginServers(plugin: Plugin): void {
  const { inputs, root } = plugin;
  const file = join(root, "mcp.json");
  const json = isContained(inputs, root, file) ? readJson(inputs, file) : undefined;
  if (!json) return;
  const { $schema, mcpServers, ...unknown } = json;
  const isWellFormed = isObject(mcpServers) && Object.keys(unknown).length === 0;
  const problem = schemaProblem($schema, "mcp.schema.json");
  if (problem || !isWellFormed) {
    inputs.error(file, `No server loads: ${problem ?? 'it must hold exactly "$schema" and an "mcpServers" object'}.`);
    return;
  }
  for (const [name, raw] of Object.entries(mcpServers)) {
    if (plugin.servers.some((server) => server.name === name)) continue;
    const server = toServer(plugin, name, file, raw);
    if (typeof server === "string") skipServer(plugin, file, name, server);
    else plugin.servers.push(server);
  }
}
