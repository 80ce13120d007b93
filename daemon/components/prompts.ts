// Commands and skills.
import { basename, dirname, join } from "node:path";
import { Inputs } from "../files/inputs.ts";
import { flagField, listField, type Markdown, textField } from "./frontmatter.ts";
import { parseHooks } from "./hooks.ts";
import { findMarkdown, isSkillFileName, type ParsedFiles, SKILL_FILE } from "./markdown-files.ts";
import type { Prompt } from "./model.ts";

/** What the loaders of one plugin share. */
export interface Loader {
  inputs: Inputs;
  files: ParsedFiles;
}

const FIRST_LINE_LENGTH = 100;

export function isUsableName(name: string | undefined): name is string {
  return name !== undefined && /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:-]{0,127}$/u.test(name);
}

export function fileStem(file: string): string {
  return basename(file).replace(/\.md$/i, "").normalize();
}

/** YAML reads the usual `[file]` as a list. */
function hintField(value: unknown): string | undefined {
  return Array.isArray(value) ? `[${value.map(textField).filter(Boolean).join(", ")}]` : textField(value);
}

export function toPrompt(
  { fields, body, isStrictYaml }: Markdown,
  identity: Pick<Prompt, "kind" | "name" | "file">,
  inputs: Inputs,
): Prompt {
  const alias = textField(fields.name);
  if (fields.effort !== undefined) inputs.warn(identity.file, '"effort" has no effect in OpenCode.');
  if (fields.shell === "powershell") inputs.warn(identity.file, "Its shell blocks run in bash, not PowerShell.");
  return {
    ...identity,
    alias: isUsableName(alias) ? alias : undefined,
    description: textField(fields.description),
    firstLine: (body.split("\n", 1)[0] ?? "").replace(/^#+\s*/, "").slice(0, FIRST_LINE_LENGTH),
    whenToUse: textField(fields.when_to_use),
    argumentHint: hintField(fields["argument-hint"]),
    argumentNames: listField(fields.arguments),
    isUserInvocable: flagField(fields["user-invocable"]) !== false,
    isModelInvocable: flagField(fields["disable-model-invocation"]) !== true,
    allowedTools: listField(fields["allowed-tools"]),
    disallowedTools: listField(fields["disallowed-tools"]),
    model: textField(fields.model),
    fork: fields.context === "fork" ? (textField(fields.agent) ?? "general-purpose") : undefined,
    hooks: parseHooks(inputs, identity.file, fields.hooks).map((hook) => ({
      ...hook,
      name: `${identity.name}:${hook.name}`,
    })),
    isStrictYaml: isStrictYaml && typeof fields.name === "string" && typeof fields.description === "string",
  };
}

export function readPrompt(loader: Loader, kind: Prompt["kind"], name: string, file: string): Prompt[] {
  const prompt = loader.files.read(loader.inputs, file, `${kind} ${name}`, (markdown, inputs) =>
    toPrompt(markdown, { kind, name, file }, inputs),
  );
  return prompt ? [prompt] : [];
}

export function readCommandDirectory(loader: Loader, directory: string): Prompt[] {
  return findMarkdown(loader.inputs, directory, { stopsAtSkill: true }).flatMap(({ file, folders }) => {
    if (!isSkillFileName(basename(file)))
      return readPrompt(loader, "command", [...folders, fileStem(file)].join(":"), file);
    return readPrompt(loader, "skill", folders.join(":") || basename(directory), file);
  });
}

/** Lists the folder rather than asking for the file, since the case must match on macOS too. */
export function skillFileIn(inputs: Inputs, directory: string): string | undefined {
  const listing = new Inputs();
  const file = listing.list(directory).includes(SKILL_FILE) ? join(directory, SKILL_FILE) : undefined;
  // While the file is there, nothing else in the folder matters.
  if (!file || !inputs.track(file)) inputs.include(listing);
  return file;
}

export function skillFilesBelow(inputs: Inputs, directory: string): string[] {
  return inputs.list(directory).flatMap((name) => skillFileIn(inputs, join(directory, name)) ?? []);
}

export function readSkillDirectory(loader: Loader, directory: string): Prompt[] {
  return skillFilesBelow(loader.inputs, directory).flatMap((file) =>
    readPrompt(loader, "skill", basename(dirname(file)).normalize(), file),
  );
}

/** A skill that is named by its frontmatter, because its folder may be a version or a checkout. */
export function readLoneSkill(loader: Loader, file: string, fallbackName: string): Prompt[] {
  return readPrompt(loader, "skill", fallbackName, file).map((skill) => ({
    ...skill,
    name: skill.alias ?? skill.name,
  }));
}

/** The first of a name wins. The same file reached twice is no clash. */
export function withoutClashes<Item extends { name: string; file: string }>(inputs: Inputs, items: Item[]): Item[] {
  const byName = new Map<string, Item>();
  for (const item of items) {
    const winner = byName.get(item.name);
    if (!winner) byName.set(item.name, item);
    else if (winner.file !== item.file)
      inputs.warn(item.file, `Is dropped: ${winner.file} is also named "${item.name}".`);
  }
  return [...byName.values()];
}
