// Tells the shim in advance which calls are guarded, so that it can block them when no daemon answers.

import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { ClientContext } from "../../protocol/context.ts";
import type { Guards } from "../../protocol/host-index.ts";
import { guardsPath } from "../../protocol/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import { Inputs } from "../files/inputs.ts";
import type { Project } from "../index/project.ts";
import { log } from "../log.ts";
import { isExpression, listedNames, matches, matchesAll } from "./matcher.ts";
import { declaredHooks } from "./selection.ts";
import { builtInTools } from "./tool-names.ts";

const ALL_TOOLS = [...builtInTools("v1"), ...builtInTools("v2")];

/** No list of MCP tools exists in advance, so an expression counts unless it only spells out Claude's own tools. */
function mayMatchOthers(matcher: string): boolean {
  const names = isExpression(matcher) ? listedNames(matcher.replace(/[()^$]|\?:/g, "")) : listedNames(matcher);
  return matchesAll(matcher) || names.some((name) => !/^[A-Z][A-Za-z]*(\.\*)?$/.test(name));
}

/** Covers both hosts' tools, since both read the one saved file. */
export function guardsOf(project: Project): Guards {
  const plugins = declaredHooks(project, "PreToolUse")
    .filter(({ hook }) => !hook.isAsync)
    .map(({ owner, hook, prompt }) => ({
      plugin: owner.id,
      tools: [
        ...new Set(
          ALL_TOOLS.filter(({ names }) => names.some((name) => matches(hook.matcher, name))).map(({ id }) => id),
        ),
      ],
      others: mayMatchOthers(hook.matcher),
      prompt,
    }));
  return { builtInTools: [...new Set(ALL_TOOLS.map(({ id }) => id))], plugins };
}

export function saveGuards(project: Project, { env, directory }: ClientContext): void {
  const file = guardsPath(env, directory);
  const guards = guardsOf(project);
  const text = JSON.stringify(guards);
  try {
    if (guards.plugins.length === 0) rmSync(file, { force: true });
    else if (new Inputs().text(file) !== text) {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(file, text, { mode: 0o600, fsync: false });
    }
  } catch (error) {
    log.warn({ file, cause: messageOf(error) }, "The list of guarded tools was not saved.");
  }
}
