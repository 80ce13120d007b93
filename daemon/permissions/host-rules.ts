// Evaluates the user's OpenCode permission rules, so that ocb never goes past them.
import { dirname, join, relative } from "node:path";
import type { Host, PermissionRule } from "../../protocol/context.ts";
import { isInside } from "../files/paths.ts";
import { type ClaudeCall, permissionOf } from "../hooks/tool-names.ts";
import type { Project } from "../index/project.ts";
import { parseScript } from "./shell.ts";
import { matchesWildcard } from "./wildcard.ts";

/** `blanket-ask` is an ask that names no pattern of its own: the only kind that ocb ever answers. */
export type Ruling = "allow" | "blanket-ask" | "ask" | "deny";

const SEVERITY: Ruling[] = ["allow", "blanket-ask", "ask", "deny"];

export function strictest(rulings: Ruling[]): Ruling {
  return SEVERITY.findLast((ruling) => rulings.includes(ruling)) ?? "allow";
}

/** The first spelling is the one that the host checks. A rule whose own pattern matches another binds too. */
export function ruleOn(rules: PermissionRule[], permission: string, spellings: string[]): Ruling {
  const relevant = rules.filter((rule) => matchesWildcard(rule.permission, permission));
  const rulings = spellings.map((spelling, position): Ruling => {
    const rule = relevant.findLast(({ pattern }) => matchesWildcard(pattern, spelling));
    if (rule && rule.pattern !== "*") return rule.action;
    if (position > 0) return "allow";
    return !rule || rule.action === "ask" ? "blanket-ask" : rule.action;
  });
  return strictest(rulings);
}

export function ruleOnScript(rules: PermissionRule[], host: Host | undefined, text: string): Ruling {
  const { subcommands, isBroken } = parseScript(text);
  const permission = permissionOf("Bash", host);
  const rulings = subcommands.map(({ source, spellings }) => ruleOn(rules, permission, [source, ...spellings]));
  if (subcommands.length === 0 || isBroken) rulings.push(ruleOn(rules, permission, [text]));
  return strictest(isBroken ? [...rulings, "ask"] : rulings);
}

export function ruleOnPath(rules: PermissionRule[], permission: string, path: string, project: Project): Ruling {
  const spellings = [relative(project.repository.root, path), relative(project.directory, path), path];
  return ruleOn(rules, permission, spellings);
}

export function ruleOnOutsidePath(rules: PermissionRule[], path: string, project: Project): Ruling {
  if (isInside(project.repository.root, path)) return "allow";
  return ruleOn(rules, "external_directory", [join(dirname(path), "*"), path]);
}

/** What the host's own check of this call will say, leaving `external_directory` aside. */
export function ruleOnCall(
  rules: PermissionRule[],
  call: ClaudeCall,
  project: Project,
  host: Host | undefined,
): Ruling {
  const { name, input } = call;
  if (name === "Bash") return ruleOnScript(rules, host, String(input.command));
  if (call.isBuiltIn && typeof input.file_path === "string")
    return ruleOnPath(rules, call.permission, input.file_path, project);
  const subject = call.isBuiltIn && (input.pattern ?? input.url ?? input.query ?? input.subagent_type ?? input.skill);
  return ruleOn(rules, call.permission, call.spellings ?? [subject ? String(subject) : "*"]);
}
