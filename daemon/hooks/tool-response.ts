// A host's tool result in the shape that Claude's PostToolUse hooks expect, and back.
import { structuredPatch } from "diff";
import type { ToolResult } from "../../protocol/session.ts";
import { Inputs } from "../files/inputs.ts";
import { isObject, type JsonObject, objectOr, stringOr } from "../files/json.ts";
import type { ClaudeCall } from "./tool-names.ts";

const DIFF_DEADLINE_MS = 100;

export function exitCodeOf(call: ClaudeCall, { metadata }: ToolResult): number {
  return call.name === "Bash" && typeof metadata?.exit === "number" ? metadata.exit : 0;
}

function shellOutput(text: string): string {
  return text
    .replace(/\n*Exited with code \d+$/, "")
    .replace(/^\(no output\)$/, "")
    .trimEnd();
}

export function errorOf(call: ClaudeCall, result: ToolResult): string {
  const code = exitCodeOf(call, result);
  return code === 0 ? result.text : `Exit code ${code}\n${shellOutput(result.text)}`.trimEnd();
}

function readResponse(filePath: unknown, text: string): JsonObject {
  const numbered = Array.from(text.matchAll(/^(\d+): ?(.*)$/gm));
  const startLine = Number(numbered[0]?.[1] ?? 1);
  const content = numbered.length > 0 ? numbered.map((line) => line[2]).join("\n") : text;
  const totalLines = Number(
    /(?:total|of) (\d+)[^\n]*(?:\n<\/content>)?\s*$/.exec(text)?.[1] ?? startLine + numbered.length - 1,
  );
  return { type: "text", file: { filePath, content, numLines: numbered.length, startLine, totalLines } };
}

/** `original` is null for a new file. */
function changeResponse({ name, input }: ClaudeCall, original: string | null): JsonObject {
  const filePath = String(input.file_path);
  const current = original === null ? undefined : (new Inputs().text(filePath) ?? "");
  const patch =
    current === undefined
      ? undefined
      : structuredPatch("", "", original ?? "", current, "", "", { context: 3, timeout: DIFF_DEADLINE_MS });
  const common = { filePath, originalFile: original, structuredPatch: patch?.hunks ?? [], userModified: false };
  if (name === "Write") return { type: original === null ? "create" : "update", content: input.content, ...common };
  return { oldString: input.old_string, newString: input.new_string, replaceAll: input.replace_all, ...common };
}

export function subagentText(text: string): string {
  return (
    /^<(?:task|subagent) [^>]*>\n(?:<task_result>\n)?(.*?)\n(?:<\/task_result>\n)?<\/(?:task|subagent)>$/s.exec(
      text,
    )?.[1] ?? text
  );
}

export function toolResponse(call: ClaudeCall, result: ToolResult, original: string | null): unknown {
  const { input } = call;
  const { text, metadata = {}, durationMs } = result;
  const paths = text.split("\n").filter((line) => line.startsWith("/"));
  switch (call.isBuiltIn ? call.name : undefined) {
    case "Bash":
      return { stdout: shellOutput(text), stderr: "", interrupted: false, isImage: false, noOutputExpected: false };
    case "Read":
      return readResponse(input.file_path, text);
    case "Write":
    case "Edit":
      return changeResponse(call, original);
    case "Glob":
      return { filenames: paths, numFiles: paths.length, truncated: metadata.truncated === true, durationMs };
    case "Grep":
      return {
        mode: "content",
        filenames: paths.map((line) => line.replace(/:$/, "")),
        numFiles: paths.length,
        content: text,
      };
    case "Agent": {
      const identity = {
        agentId: metadata.sessionId ?? metadata.sessionID,
        agentType: input.subagent_type,
        prompt: input.prompt,
      };
      return {
        status: "completed",
        ...identity,
        content: [{ type: "text", text: subagentText(text) }],
        totalDurationMs: durationMs,
      };
    }
    case "Skill":
      return { success: true, commandName: input.skill };
    case "TodoWrite":
      return { oldTodos: [], newTodos: input.todos };
    case undefined:
      return result.content ?? [{ type: "text", text }];
    default:
      return { ...input, result: text, durationMs };
  }
}

function blocksText(value: unknown): string | undefined {
  if (!Array.isArray(value))
    return isObject(value) && value.content !== undefined ? blocksText(value.content) : stringOr(value);
  return value.flatMap((block) => stringOr(objectOr(block).text) ?? []).join("\n");
}

/** Undefined when the value lacks the tool's shape, which Claude Code ignores too. */
export function textOfResponse(call: ClaudeCall, value: unknown): string | undefined {
  if (!call.isBuiltIn) return blocksText(value) ?? JSON.stringify(value);
  const response = objectOr(value);
  if (call.name === "Bash") return stringOr(response.stdout)?.concat(response.stderr ? `\n${response.stderr}` : "");
  if (call.name === "Read") return stringOr(objectOr(response.file).content);
  const filenames = Array.isArray(response.filenames) ? response.filenames.join("\n") : undefined;
  return blocksText(response.content) ?? stringOr(response.result) ?? filenames;
}
