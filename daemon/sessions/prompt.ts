// What the user typed: a prompt, or a slash command to expand.
import type { EventOf } from "../../protocol/session.ts";
import { UserError } from "../errors.ts";
import { expandText, invoke } from "../expansion/expand.ts";
import { labelled } from "../hooks/context.ts";
import { runEvent } from "../hooks/run.ts";
import type { Verdict } from "../hooks/verdict.ts";
import { hostIndexOf } from "../index/host-index.ts";
import { lookUp, type NamedPrompt } from "../index/names.ts";
import { currentView } from "../index/view.ts";
import type { Occasion } from "./occasion.ts";
import { markRunning } from "./verdicts.ts";

interface TypedCommand {
  prompt: NamedPrompt;
  arguments: string;
}

/** `opencode run` hands a slash command over as plain text, with quotes around each argument that holds a space. */
function findCommand({ text, command }: EventOf<"prompt">, occasion: Occasion): TypedCommand | undefined {
  const unquoted = text.replace(/^"(\/(?:\\"|[^"])*)"/, (_, inside: string) => inside.replaceAll('\\"', '"'));
  const [, typedName = "", typedArguments = ""] = /^\/(\S+)\s*(.*)$/s.exec(unquoted) ?? [];
  const { name, arguments: args } = command ?? { name: typedName, arguments: typedArguments };
  const { byCommand, promptsByForm, reserved } = occasion.view().names;
  const others = reserved.commands.has(name) ? [] : lookUp(promptsByForm, name, []);
  const prompt = byCommand.get(name) ?? others.find(({ listed, qualified }) => listed === name || qualified === name);
  return prompt && { prompt, arguments: args.trim() };
}

/** Returns whether the prompt goes on. */
function applyVerdict(event: string, verdict: Verdict, occasion: Occasion): boolean {
  const { outcome } = occasion;
  if (verdict.blocks.length > 0) outcome.block = `A hook blocked this prompt: ${verdict.blocks.join("\n")}`;
  outcome.halt = verdict.halts[0];
  occasion.addContext(labelled(`${event} hook additional context`, [...verdict.plain, ...verdict.context], occasion));
  return !outcome.block && !outcome.halt;
}

export async function onPrompt(event: EventOf<"prompt">, occasion: Occasion): Promise<void> {
  const { outcome, project, context, session } = occasion;
  markRunning(session.id);
  outcome.revision = hostIndexOf(currentView(project, context), context).revision;
  const command = findCommand(event, occasion);
  if (command && !command.prompt.component.isUserInvocable) {
    outcome.block = `${command.prompt.qualified} sets user-invocable to false: only the model can use it. Ask it to.`;
    return;
  }
  const typed = command ? `/${command.prompt.qualified} ${command.arguments}`.trim() : event.text;
  const submitted = await runEvent("UserPromptSubmit", [], { prompt: typed }, occasion);
  if (!applyVerdict("UserPromptSubmit", submitted, occasion) || !command) return;

  const { qualified, component } = command.prompt;
  const fields = {
    expansion_type: "slash_command",
    command_name: qualified,
    command_args: command.arguments,
    command_source: "plugin",
    prompt: typed,
  };
  const expanded = await runEvent("UserPromptExpansion", [qualified, component.name], fields, occasion);
  if (!applyVerdict("UserPromptExpansion", expanded, occasion)) return;
  try {
    outcome.expansion = await invoke(command.prompt, command.arguments, "user", occasion);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    outcome.block = `/${qualified} did not run. ${error.message}`;
  }
}

/** The skills that an agent's frontmatter names, as text for its first message. Its own plugin's come first. */
export async function preloadSkills(occasion: Occasion): Promise<void> {
  const agent = occasion.agent();
  const { promptsByForm } = occasion.view().names;
  for (const name of agent?.component.skills ?? []) {
    const all = promptsByForm.get(name) ?? [];
    const skill = all.find(({ owner }) => owner === agent?.owner) ?? lookUp(promptsByForm, name, [])[0];
    const text = skill && (await expandText(skill, "", "model", occasion).catch((error: Error) => error.message));
    occasion.addContext([
      text ? `<skill_content name="${skill.qualified}">\n${text}\n</skill_content>` : `Load the skill ${name} first.`,
    ]);
  }
}
