// Loads an Agent Plugins package: its skills, its servers, and the extension that holds OpenCode's other components.
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { isObject, type JsonObject, listOf, objectOr } from "../files/json.ts";
import { type AgentManifest, isContained, readAgentManifest } from "./agent-plugin-manifest.ts";
import { addAgentPluginServers } from "./agent-plugin-servers.ts";
import { readAgent, readAgentDirectory, toAgent } from "./agents.ts";
import { declaredPath } from "./claude-manifest.ts";
import { readInlineCommands } from "./claude-plugin.ts";
import { parseMarkdown } from "./frontmatter.ts";
import { asPluginHooks, parseHooks, readHooksFile } from "./hooks.ts";
import { describeIssue } from "./issues.ts";
import type { Agent, Plugin, Prompt } from "./model.ts";
import { fileStem, type Loader, readCommandDirectory, readPrompt, skillFilesBelow, toPrompt } from "./prompts.ts";

const EXTENSION = "com.harnesstap.opencode";

const skillFields = z.object({
  name: z
    .string()
    .max(64)
    .regex(
      /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u,
      "must be lowercase letters and digits, with single - between",
    ),
  description: z.string().trim().min(1).max(1024),
  license: z.string().optional(),
  compatibility: z.string().min(1).max(500).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  "allowed-tools": z.unknown().optional(),
});

function readSkill(loader: Loader, file: string): Prompt[] {
  const name = basename(dirname(file)).normalize("NFKC");
  const skill = loader.files.read(loader.inputs, file, "standard skill", (markdown, inputs) => {
    const parsed = skillFields.safeParse(markdown.fields);
    if (!parsed.success) return inputs.error(file, `The skill is skipped: ${describeIssue(parsed.error)}.`);
    if (parsed.data.name.normalize("NFKC") !== name) {
      return inputs.error(file, `The skill is skipped: its name "${parsed.data.name}" differs from its folder's.`);
    }
    const unknown = Object.keys(markdown.fields).filter((key) => !Object.hasOwn(skillFields.shape, key));
    if (unknown.length > 0) inputs.warn(file, `Agent Skills does not define: ${unknown.join(", ")}.`);
    return toPrompt(markdown, { kind: "skill", name, file }, inputs);
  });
  return skill ? [skill] : [];
}

function readSkills(loader: Loader, root: string): Prompt[] {
  const { inputs } = loader;
  const directory = join(root, "skills");
  const kind = inputs.kind(directory);
  if (kind && kind !== "directory") return inputs.error(directory, "Is no folder, so no skill loads.") ?? [];
  if (!isContained(inputs, root, directory)) return [];
  const files = skillFilesBelow(inputs, directory).filter((file) => isContained(inputs, root, file));
  return files.flatMap((file) => readSkill(loader, file));
}

function readInlineAgents(loader: Loader, root: string, origin: string, agents: JsonObject): Agent[] {
  return Object.entries(agents).flatMap(([name, raw]) => {
    const { source, content, prompt, ...fields } = objectOr(raw);
    const file = typeof source === "string" && declaredPath(loader.inputs, root, source, origin);
    if (file) return readAgent(loader, file).map((agent) => ({ ...agent, name }));
    const text = content ?? prompt;
    if (typeof text !== "string")
      return loader.inputs.error(origin, `Agent "${name}" needs "source" or "content".`) ?? [];
    const markdown = parseMarkdown(text);
    return toAgent({ ...markdown, fields: { ...markdown.fields, ...fields, name } }, origin, [], loader.inputs);
  });
}

/** The extension's folder is laid out like a Claude plugin. Its manifest entry adds paths and inline definitions. */
function readExtension(loader: Loader, plugin: Plugin, manifest: AgentManifest): void {
  const { inputs, hookInputs, root } = plugin;
  const declared = objectOr(manifest.extensions[EXTENSION]);
  const sources = (key: string, standard: string): (string | JsonObject)[] => {
    const items = listOf(declared[key]).flatMap((item): (string | JsonObject)[] => {
      if (isObject(item)) return [item];
      const path = declaredPath(inputs, root, String(item), manifest.file);
      return path ? [path] : [];
    });
    const all = [...new Set([join(root, EXTENSION, standard), ...items])];
    return all.filter((item) => isObject(item) || isContained(inputs, root, item));
  };
  const contained = ({ file }: { file: string }): boolean => isContained(inputs, root, file);

  const commands = sources("commands", "commands").flatMap((item) => {
    if (isObject(item)) return readInlineCommands(loader, root, manifest.file, item);
    return item.endsWith(".md")
      ? readPrompt(loader, "command", fileStem(item), item)
      : readCommandDirectory(loader, item);
  });
  plugin.prompts.unshift(...commands.filter(contained));
  const agents = sources("agents", "agents").flatMap((item) => {
    if (isObject(item)) return readInlineAgents(loader, root, manifest.file, item);
    return item.endsWith(".md") ? readAgent(loader, item) : readAgentDirectory(loader, item);
  });
  plugin.agents = agents.filter(contained);
  const hooks = sources("hooks", "hooks/hooks.json").flatMap((item) =>
    isObject(item) ? parseHooks(hookInputs, manifest.file, item.hooks ?? item) : readHooksFile(hookInputs, item),
  );
  plugin.hooks = asPluginHooks(hooks);

  const given = listOf(declared.instructions).filter((item) => typeof item === "string");
  const texts = [...new Set([`./${EXTENSION}/instructions.md`, ...given])].map((item, position) => {
    if (!item.startsWith("./")) return item;
    const file = position === 0 ? join(root, item) : declaredPath(inputs, root, item, manifest.file);
    return file && isContained(inputs, root, file) ? inputs.text(file)?.trim() : undefined;
  });
  plugin.instructions = texts.filter(Boolean).join("\n\n") || undefined;
}

export function readAgentPlugin(loader: Loader, plugin: Plugin): void {
  const manifest = readAgentManifest(plugin.hookInputs, plugin.root);
  if (typeof manifest === "string") {
    plugin.rejection = manifest;
    return;
  }
  plugin.name = manifest.name;
  plugin.version = manifest.version;
  plugin.description = manifest.description;
  plugin.prompts = readSkills(loader, plugin.root);
  addAgentPluginServers(plugin);
  readExtension(loader, plugin, manifest);
}

/** For a plugin with both manifests that loads as Claude's: only the standard's servers are added. */
export function addAgentPluginSide(plugin: Plugin): void {
  const manifest = readAgentManifest(plugin.inputs, plugin.root);
  if (typeof manifest === "string") {
    plugin.inputs.warn(undefined, `Only its Claude manifest applies: ${manifest}.`);
    return;
  }
  if (manifest.name !== plugin.name) {
    plugin.inputs.warn(
      manifest.file,
      `Names the plugin "${manifest.name}"; Claude's name "${plugin.name}" stays the prefix.`,
    );
  }
  addAgentPluginServers(plugin);
}
