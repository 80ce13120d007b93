// OpenCode's tools under Claude's names, and back.
import { resolve } from "node:path";
import type { Host } from "../../protocol/context.ts";
import type { ToolCall, ToolInput } from "../../protocol/session.ts";
import { qualify } from "../components/model.ts";
import { resolveUserPath } from "../files/paths.ts";
import type { Names } from "../index/names.ts";
import type { Occasion } from "../sessions/occasion.ts";

/** A call as Claude Code would have made it. */
export interface ClaudeCall {
  name: string;
  input: ToolInput;
  cwd: string;
  /** The OpenCode permission that governs it. */
  permission: string;
  isBuiltIn: boolean;
  /** The names of the skill or agent that it calls, the host's own first. */
  spellings?: string[];
  server?: { name: string; source: string };
}

export interface BuiltInTool {
  id: string;
  /** Claude's name, then those of other tools whose work it can do. */
  names: string[];
  permission: string;
  /** The host's field names, by Claude's. */
  fields: Record<string, string>;
  isPatch?: boolean;
}

const same = (...names: string[]): Record<string, string> => Object.fromEntries(names.map((name) => [name, name]));

function toolTable(host: Host): BuiltInTool[] {
  const by = (v1: string, v2: string): string => (host === "v1" ? v1 : v2);
  const file = { file_path: by("filePath", "path") };
  const edit = { ...file, old_string: "oldString", new_string: "newString", replace_all: "replaceAll" };
  const agent = {
    ...same("description", "prompt"),
    subagent_type: by("subagent_type", "agent"),
    run_in_background: "background",
  };
  const rows: [name: string, id: string, fields: BuiltInTool["fields"], permission?: string][] = [
    ["Bash", by("bash", "shell"), { ...same("command", "timeout", "description"), run_in_background: "background" }],
    ["Read", "read", { ...file, ...same("offset", "limit") }],
    ["Write", "write", { ...file, ...same("content") }, "edit"],
    ["Edit", "edit", edit],
    ["Glob", "glob", same("pattern", "path")],
    ["Grep", "grep", { ...same("pattern", "path"), glob: "include" }],
    ["Agent", by("task", "subagent"), agent],
    ["Skill", "skill", { skill: by("name", "id"), args: "args" }],
    ["WebFetch", "webfetch", same("url")],
    ["WebSearch", "websearch", same("query")],
    ["TodoWrite", "todowrite", same("todos")],
    ["AskUserQuestion", "question", same("questions")],
    ["LSP", "lsp", same("operation", "filePath", "line", "character")],
  ];
  return [
    ...rows.map(([name, id, fields, permission = id]) => ({ id, names: [name], permission, fields })),
    { id: by("apply_patch", "patch"), names: ["Edit", "Write"], permission: "edit", fields: {}, isPatch: true },
  ];
}

const TOOLS: Record<Host, BuiltInTool[]> = { v1: toolTable("v1"), v2: toolTable("v2") };

/** What Claude Code fills in before a hook sees the input. */
const DEFAULTS: Record<string, ToolInput> = { Edit: { replace_all: false }, WebFetch: { prompt: "" } };

export function builtInTools(host: Host | undefined): BuiltInTool[] {
  return TOOLS[host ?? "v1"];
}

export function builtInTool(id: string, host: Host | undefined): BuiltInTool | undefined {
  return builtInTools(host).find((tool) => tool.id === id);
}

export function permissionOf(name: string, host: Host | undefined): string {
  return builtInTools(host).find(({ names }) => names[0] === name)?.permission ?? name;
}

interface ServerPrefix {
  host: string;
  claude: string;
  server: NonNullable<ClaudeCall["server"]>;
}

const prefixes = new WeakMap<Names, ServerPrefix[]>();

/** How each MCP server's tools begin, on either side. The longest first, since one may begin another. */
export function serverPrefixes(names: Names): ServerPrefix[] {
  const clean = (name: string): string => name.replace(/[^\w-]/g, "_");
  const prefix = (listed: string, name: string, source: string): ServerPrefix => ({
    host: `${clean(listed)}_`,
    claude: `mcp__${clean(name)}__`,
    server: { name, source },
  });
  const all =
    prefixes.get(names) ??
    [
      ...names.servers.map(({ listed, owner: { plugin }, component }) =>
        plugin.name
          ? prefix(listed, `plugin:${qualify(plugin, component.name)}`, "plugin")
          : prefix(listed, component.name, "user"),
      ),
      ...[...names.reserved.servers].map((name) => prefix(name, name, "user")),
    ].sort((a, b) => b.host.length - a.host.length);
  prefixes.set(names, all);
  return all;
}

export function shellCall(command: string, { context, project }: Occasion): ClaudeCall {
  const permission = permissionOf("Bash", context.host);
  return { name: "Bash", input: { command }, cwd: project.directory, permission, isBuiltIn: true };
}

function toOtherCall({ tool, input }: ToolCall, occasion: Occasion): ClaudeCall {
  const match = serverPrefixes(occasion.view().names).find(({ host }) => tool.startsWith(host));
  const name = match ? match.claude + tool.slice(match.host.length) : tool;
  return { name, input, cwd: occasion.project.directory, permission: tool, isBuiltIn: false, server: match?.server };
}

/** A patch is several calls, which `patchTargets` gives. */
export function toClaudeCall(call: ToolCall, occasion: Occasion): ClaudeCall {
  const { directory, env } = occasion.project;
  const tool = builtInTool(call.tool, occasion.context.host);
  if (!tool || tool.isPatch) return toOtherCall(call, occasion);
  const [name = call.tool] = tool.names;
  const given = Object.entries(tool.fields).map(([claude, host]) => [claude, call.input[host]]);
  const input: ToolInput = Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== null));
  for (const [key, value] of Object.entries(DEFAULTS[name] ?? {})) input[key] ??= value;
  // 2.x expands a leading ~, and 1.x takes it for a folder's name.
  const absolute = (path: string): string =>
    occasion.context.host === "v2" && path.startsWith("~")
      ? resolveUserPath(path, directory, env)
      : resolve(directory, path);
  for (const key of ["file_path", "path"]) if (typeof input[key] === "string") input[key] = absolute(input[key]);
  const { workdir } = call.input;
  const cwd = name === "Bash" && typeof workdir === "string" ? absolute(workdir) : directory;
  return { name, input, cwd, permission: tool.permission, isBuiltIn: true };
}

/** A hook's `updatedInput` replaces every field that Claude knows. The host's other fields, such as `workdir`, stay. */
export function toHostInput(call: ToolCall, updated: ToolInput, host: Host | undefined): ToolInput {
  const fields = builtInTool(call.tool, host)?.fields;
  if (!fields) return updated;
  const kept = Object.entries(call.input).filter(([key]) => !Object.values(fields).includes(key));
  const mapped = Object.entries(fields).flatMap(([claude, own]) => (claude in updated ? [[own, updated[claude]]] : []));
  return Object.fromEntries([...kept, ...mapped]);
}
