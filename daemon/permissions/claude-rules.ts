// Claude's permission rules, `Tool` or `Tool(specifier)`, as `if`, `allowed-tools` and agents' tool lists write them.
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import type { ClaudeCall } from "../hooks/tool-names.ts";
import { parseScript, type Subcommand } from "./shell.ts";
import { matchesWildcard } from "./wildcard.ts";

export interface Places {
  directory: string;
  home: string;
}

/** A rule with a path covers every tool that does the same to that path. */
const PATH_FAMILIES: Record<string, string[]> = { Edit: ["Write"], Read: ["Glob", "Grep"] };
const FORMER_NAMES: Record<string, string> = { Task: "Agent", MultiEdit: "Edit", SlashCommand: "Skill" };

export function parseRule(rule: string): { tool: string; specifier?: string } {
  const [, tool = rule, specifier] = /^([^(]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  return { tool: FORMER_NAMES[tool] ?? tool, specifier: specifier === "*" || specifier === "" ? undefined : specifier };
}

/** Ignores the specifier. `mcp__server` stands for all of a server's tools. */
export function namesTool(rule: string, toolName: string): boolean {
  const { tool } = parseRule(rule);
  if (!tool.startsWith("mcp__")) return tool === toolName;
  return matchesWildcard(tool, toolName) || toolName.startsWith(`${tool}__`);
}

function matchesCommand(specifier: string, { spellings }: Subcommand): boolean {
  const pattern = specifier.replace(/:\*$/, " *");
  return spellings.some((spelling) => matchesWildcard(pattern, spelling));
}

/** The patterns are gitignore's: `//` starts at the file system's root, and a bare name matches at any depth. */
function matchesPath(specifier: string, path: string, { directory, home }: Places): boolean {
  const literal = (folder: string): string => folder.replace(/[()[\]{}*?!+@|]/g, "\\$&");
  const inProject = specifier.replace(/\/$/, "").includes("/") ? specifier : `**/${specifier}`;
  const patterns = specifier.startsWith("~/")
    ? [join(literal(home), specifier.slice(2))]
    : specifier.startsWith("//")
      ? [specifier.slice(1)]
      : // One slash starts at the project, but a plugin variable that was filled in starts with one too.
        [join(literal(directory), inProject), ...(specifier.startsWith("/") ? [specifier] : [])];
  const withContents = patterns.flatMap((pattern) => [pattern, join(pattern, "**")]);
  return picomatch.isMatch(resolve(directory, path), withContents, { dot: true });
}

function matchesOther(rule: string, { name, input }: ClaudeCall, places: Places): boolean {
  const { tool, specifier } = parseRule(rule);
  if (specifier === undefined) return namesTool(rule, name);
  if (tool !== name && !PATH_FAMILIES[tool]?.includes(name)) return false;
  if (name === "WebFetch") {
    const url = String(input.url);
    return URL.canParse(url) && matchesWildcard(specifier.replace(/^domain:/, ""), new URL(url).hostname);
  }
  const subject = input.subagent_type ?? input.skill;
  if (typeof subject === "string") return matchesWildcard(specifier.replace(/[: ]\*$/, "*"), subject);
  return matchesPath(specifier, String(input.file_path ?? input.path ?? "."), places);
}

function shellSpecifiers(rules: string[]): (string | undefined)[] {
  return rules.map(parseRule).flatMap(({ tool, specifier }) => (tool === "Bash" ? [specifier] : []));
}

/** For guards: true when a rule matches any part of the call, or the call cannot be understood. */
export function touches(rules: string[], call: ClaudeCall, places: Places): boolean {
  if (call.name !== "Bash") return rules.some((rule) => matchesOther(rule, call, places));
  const specifiers = shellSpecifiers(rules);
  if (specifiers.length === 0) return false;
  const { subcommands, isBroken } = parseScript(String(call.input.command));
  const isHit = (specifier?: string): boolean =>
    !specifier || subcommands.some((part) => matchesCommand(specifier, part));
  return isBroken || specifiers.some(isHit);
}

/** For approvals: true only when the rules match every part of the call. */
export function covers(rules: string[], call: ClaudeCall, places: Places): boolean {
  if (call.name !== "Bash") return rules.some((rule) => matchesOther(rule, call, places));
  const specifiers = shellSpecifiers(rules);
  if (specifiers.length === 0 || specifiers.includes(undefined)) return specifiers.length > 0;
  const { subcommands, isBroken, hasSideEffects } = parseScript(String(call.input.command));
  const isCovered = (part: Subcommand): boolean =>
    specifiers.some((specifier) => matchesCommand(specifier ?? "", part));
  return !isBroken && !hasSideEffects && subcommands.length > 0 && subcommands.every(isCovered);
}
