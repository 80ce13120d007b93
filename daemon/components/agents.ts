import type { Inputs } from "../files/inputs.ts";
import { isObject } from "../files/json.ts";
import { flagField, listField, type Markdown, textField } from "./frontmatter.ts";
import { findMarkdown } from "./markdown-files.ts";
import type { Agent } from "./model.ts";
import { nearMiss } from "./near-miss.ts";
import { fileStem, type Loader } from "./prompts.ts";

const WITHOUT_EFFECT = ["effort", "memory", "isolation", "background", "omitClaudeMd"];

function numberField(value: unknown): unknown {
  return typeof value === "string" && value.trim() !== "" ? Number(value) : value;
}

function toolsField(value: unknown): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  const tools = isObject(value) ? Object.keys(value).filter((name) => flagField(value[name])) : listField(value);
  return tools.includes("*") ? undefined : tools;
}

export function toAgent({ fields, body }: Markdown, file: string, folders: string[], inputs: Inputs): Agent {
  for (const key of WITHOUT_EFFECT) if (fields[key]) inputs.warn(file, `"${key}" has no effect in OpenCode.`);
  const tools = toolsField(fields.tools);
  const disallowedTools = listField(fields.disallowedTools);
  const mistake = nearMiss(tools ?? []) ?? nearMiss(disallowedTools);
  if (mistake) inputs.warn(file, `In its tool list, ${mistake}`);
  return {
    name: [...folders, textField(fields.name) ?? fileStem(file)].join(":"),
    file,
    description: textField(fields.description) ?? textField(fields.when_to_use),
    prompt: body,
    tools,
    disallowedTools,
    skills: listField(fields.skills),
    model: textField(fields.model),
    hostFields: {
      mode: fields.mode,
      temperature: numberField(fields.temperature),
      topP: numberField(fields.top_p),
      steps: numberField(fields.maxTurns ?? fields.steps),
      hidden: flagField(fields.hidden),
      color: fields.color,
      variant: fields.variant,
    },
  };
}

export function readAgent(loader: Loader, file: string, folders: string[] = []): Agent[] {
  const agent = loader.files.read(loader.inputs, file, `agent ${folders.join(":")}`, (markdown, inputs) =>
    toAgent(markdown, file, folders, inputs),
  );
  return agent ? [agent] : [];
}

export function readAgentDirectory(loader: Loader, directory: string): Agent[] {
  const found = findMarkdown(loader.inputs, directory, { stopsAtSkill: false });
  return found.flatMap(({ file, folders }) => readAgent(loader, file, folders));
}
