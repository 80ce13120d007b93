// Which hooks are in force for an event.

import type { SessionState } from "../../protocol/session.ts";
import type { HookEvent } from "../components/hooks.ts";
import type { Hook } from "../components/model.ts";
import { splitId } from "../discovery/candidate.ts";
import { claudeSetting } from "../discovery/claude-settings.ts";
import { promptKey } from "../index/names.ts";
import type { ActivePlugin, Project } from "../index/project.ts";
import { matchesWildcard } from "../permissions/wildcard.ts";

export interface ActiveHook {
  owner: ActivePlugin;
  hook: Hook;
  /** `plugin:Event:n`. */
  name: string;
  /** The command or skill that must have been invoked first. */
  prompt?: string;
}

const byProject = new WeakMap<Project, Map<string, ActiveHook[]>>();

export function hookName({ id, plugin }: Pick<ActivePlugin, "id" | "plugin">, hook: Hook): string {
  return `${plugin.name || splitId(id).name}:${hook.name}`;
}

export function isSwitchedOn({ config, claude, strictError }: Project, name: string, hook: Hook): boolean {
  if (config.disableAllHooks || claudeSetting(claude, "disableAllHooks") === true) return false;
  // A file that is half written must not drop a guard, even under `strict`.
  if (strictError && hook.event !== "PreToolUse") return false;
  return !config.hooks.disabled.some((pattern) => matchesWildcard(pattern, name));
}

function gather(project: Project): Map<string, ActiveHook[]> {
  const byEvent = new Map<string, ActiveHook[]>();
  for (const owner of project.active) {
    const declared = [
      ...owner.plugin.hooks.map((hook) => ({ hook, prompt: undefined })),
      ...owner.plugin.prompts.flatMap((component) =>
        component.hooks.map((hook) => ({ hook, prompt: promptKey({ owner, component }) })),
      ),
    ];
    for (const { hook, prompt } of declared) {
      const name = hookName(owner, hook);
      if (isSwitchedOn(project, name, hook))
        byEvent.set(hook.event, [...(byEvent.get(hook.event) ?? []), { owner, hook, name, prompt }]);
    }
  }
  return byEvent;
}

/** In the order in which they merge, those of skills that nobody has invoked included. */
export function declaredHooks(project: Project, event: HookEvent): ActiveHook[] {
  const byEvent = byProject.get(project) ?? gather(project);
  byProject.set(project, byEvent);
  return byEvent.get(event) ?? [];
}

export function hooksInForce(project: Project, session: SessionState, event: HookEvent): ActiveHook[] {
  return declaredHooks(project, event).filter(
    ({ prompt, name }) => !prompt || (session.invoked.includes(prompt) && !session.spent.includes(name)),
  );
}
