// Plugins' text names Claude's tools. One line tells the model what they are called here.
import type { Host } from "../../protocol/context.ts";
import { builtInTools } from "../hooks/tool-names.ts";

/** Ordinary words count only where they are clearly a tool's name. */
const MENTION =
  /\b(TodoWrite|AskUserQuestion|WebFetch|WebSearch|MultiEdit|subagent_type|mcp__)|\b(Task|Agent|Skill|Bash|Read|Write|Edit|Glob|Grep)(?=[`*'"]{0,2} [Tt]ools?\b|\(|`)/g;

const SYNONYMS: Record<string, string> = { Task: "Agent", subagent_type: "Agent", MultiEdit: "Edit" };

export function withToolNote(text: string, host: Host | undefined): string {
  const mentioned = new Set(Array.from(text.matchAll(MENTION), ([name]) => name));
  if (mentioned.size === 0) return text;
  const notes = [...mentioned].map((name) => {
    if (name === "mcp__") return "mcp__plugin_P_S__T is P_S_T and mcp__S__T is S_T";
    if (name === "subagent_type")
      return host === "v2" ? "subagent_type is the subagent tool's agent" : "subagent_type belongs to task";
    return `${name} is ${builtInTools(host).find(({ names }) => names[0] === (SYNONYMS[name] ?? name))?.id}`;
  });
  return `${text}\n\n(Tool names in OpenCode: ${notes.join("; ")}.)`;
}
