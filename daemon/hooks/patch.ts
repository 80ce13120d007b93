// A patch changes many files at once. Guards know only Write and Edit, so they are shown each file as one of those.
import { resolve } from "node:path";
import type { ClaudeCall } from "./tool-names.ts";

export interface FileChange {
  kind: "add" | "update" | "delete";
  path: string;
  movedTo?: string;
  before: string[];
  after: string[];
}

/** One file, as the calls that may stand for it. A hook meets the first that it matches, so it runs once a file. */
export type Target = [ClaudeCall, ...ClaudeCall[]];

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/;
const KINDS = { "Add File": "add", "Update File": "update", "Delete File": "delete" } as const;

/** Undefined when the text could be read in more than one way. */
export function parsePatch(text: string): FileChange[] | undefined {
  const lines = text.split(/\r?\n/);
  const begin = lines.findIndex((line) => line.trim() === "*** Begin Patch");
  const end = lines.findLastIndex((line) => line.trim() === "*** End Patch");
  if (begin === -1 || end < begin) return undefined;
  const changes: FileChange[] = [];
  for (const line of lines.slice(begin + 1, end)) {
    const [, verb, path = ""] = HEADER.exec(line) ?? [];
    const current = changes.at(-1);
    if (verb && !path.trim()) return undefined;
    if (verb === "Move to" && current?.kind === "update" && !current.movedTo) current.movedTo = path.trim();
    else if (verb && verb !== "Move to") {
      changes.push({ kind: KINDS[verb as keyof typeof KINDS], path: path.trim(), before: [], after: [] });
    } else if (/^\s*\*\*\* (Add|Update|Delete|Move) /.test(line) || (!current && line.trim())) return undefined;
    else {
      if (/^[ -]/.test(line)) current?.before.push(line.slice(1));
      if (/^[ +]/.test(line)) current?.after.push(line.slice(1));
    }
  }
  return changes.length > 0 ? changes : undefined;
}

export function patchTargets(changes: FileChange[], directory: string): Target[] {
  return changes.flatMap(({ kind, path, movedTo, before, after }): Target[] => {
    const common = { cwd: directory, permission: "edit", isBuiltIn: true };
    const write = (file: string, lines: string[]): ClaudeCall => ({
      ...common,
      name: "Write",
      input: { file_path: resolve(directory, file), content: lines.map((line) => `${line}\n`).join("") },
    });
    const edit = (file: string): ClaudeCall => ({
      ...common,
      name: "Edit",
      input: {
        file_path: resolve(directory, file),
        old_string: before.join("\n"),
        new_string: after.join("\n"),
        replace_all: false,
      },
    });
    if (kind === "add") return [[write(path, after)]];
    // Claude Code has no tool that deletes or moves, so these meet either guard.
    if (kind === "delete") return [[write(path, []), edit(path)]];
    if (!movedTo) return [[edit(path)]];
    return [
      [edit(path), write(path, [])],
      [write(movedTo, after), edit(movedTo)],
    ];
  });
}
