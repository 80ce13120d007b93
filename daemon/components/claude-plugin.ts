// Loads a plugin in Claude Code's format.
import { basename, join } from "node:path";
import { type JsonObject, objectOr, readJson, stringOr } from "../files/json.ts";
import { readAgent, readAgentDirectory } from "./agents.ts";
import {
  type ComponentKey,
  type Declared,
  declaredPath,
  type Entry,
  type Manifest,
  parseDependencies,
  parseOptions,
  readClaudeManifest,
} from "./claude-manifest.ts";
import { flagField, listField, parseMarkdown, textField } from "./frontmatter.ts";
import { asPluginHooks, parseHooks, readHooksFile } from "./hooks.ts";
import { findMarkdown } from "./markdown-files.ts";
import type { Hook, OutputStyle, Plugin, Prompt } from "./model.ts";
import {
  fileStem,
  type Loader,
  readCommandDirectory,
  readLoneSkill,
  readPrompt,
  readSkillDirectory,
  skillFileIn,
  toPrompt,
} from "./prompts.ts";
import { addLanguageServers, addServers } from "./servers.ts";

const INSTRUCTION_FILES = ["CLAUDE.md", "AGENTS.md", "INSTRUCTIONS.md"];
const UNSUPPORTED_PARTS = ["monitors", "themes", "workflows", "channels"];

/** `{name: {source | content, description, …}}`, where the fields beside the text override its frontmatter. */
export function readInlineCommands(loader: Loader, root: string, origin: string, commands: JsonObject): Prompt[] {
  return Object.entries(commands).flatMap(([name, raw]) => {
    const { source, content, description, argumentHint, model, allowedTools } = objectOr(raw);
    let prompts: Prompt[] = [];
    if (typeof content === "string") {
      const markdown = parseMarkdown(content);
      prompts = [
        { ...toPrompt(markdown, { kind: "command", name, file: origin }, loader.inputs), inlineText: markdown.body },
      ];
    } else if (typeof source === "string") {
      const file = declaredPath(loader.inputs, root, source, origin);
      if (file) prompts = readPrompt(loader, "command", name, file);
    } else loader.inputs.error(origin, `Command "${name}" needs "source" or "content".`);
    return prompts.map((prompt) => ({
      ...prompt,
      description: textField(description) ?? prompt.description,
      argumentHint: textField(argumentHint) ?? prompt.argumentHint,
      model: textField(model) ?? prompt.model,
      allowedTools: allowedTools ? listField(allowedTools) : prompt.allowedTools,
    }));
  });
}

/** The default location, unless the manifest replaces it, then what the manifest declares. */
function locations(manifest: Manifest, key: ComponentKey, standard: string): Declared[] {
  const others = manifest.declared[key].filter((item) => !("path" in item) || item.path !== standard);
  const isRead = !manifest.replaced.has(key) || others.length < manifest.declared[key].length;
  return isRead ? [{ path: standard, origin: standard, isFromEntry: false }, ...others] : others;
}

function paths(manifest: Manifest, key: ComponentKey, standard: string): string[] {
  return locations(manifest, key, standard).flatMap((item) => ("path" in item ? item.path : []));
}

function readCommands(loader: Loader, root: string, manifest: Manifest): Prompt[] {
  return locations(manifest, "commands", join(root, "commands")).flatMap((item) => {
    if ("inline" in item) return readInlineCommands(loader, root, item.origin, item.inline);
    if (loader.inputs.kind(item.path) !== "file") return readCommandDirectory(loader, item.path);
    return readPrompt(loader, "command", fileStem(item.path), item.path);
  });
}

function readSkills(loader: Loader, plugin: Plugin, manifest: Manifest): Prompt[] {
  const standard = join(plugin.root, "skills");
  const isOneSkill = manifest.declared.skills.length === 0 && !loader.inputs.kind(standard);
  const skills = (isOneSkill ? [plugin.root] : paths(manifest, "skills", standard)).flatMap((directory) => {
    const file = skillFileIn(loader.inputs, directory);
    if (file) return readLoneSkill(loader, file, directory === plugin.root ? plugin.name : basename(directory));
    return isOneSkill ? [] : readSkillDirectory(loader, directory);
  });
  // Manifests often list the skills that the default folder has given already.
  const files = new Set<string>();
  return skills.filter(({ file }) => !files.has(file) && files.add(file));
}

function readHooks(plugin: Plugin, manifest: Manifest): Hook[] {
  let hooks: Hook[] = [];
  for (const item of locations(manifest, "hooks", join(plugin.root, "hooks/hooks.json"))) {
    const added =
      "path" in item
        ? readHooksFile(plugin.hookInputs, item.path)
        : parseHooks(plugin.hookInputs, item.origin, item.inline.hooks ?? item.inline);
    if (item.isFromEntry) hooks = hooks.filter(({ event }) => !added.some((hook) => hook.event === event));
    hooks.push(...added);
  }
  return asPluginHooks(hooks);
}

function readOutputStyles(loader: Loader, root: string, manifest: Manifest): OutputStyle[] {
  const files = paths(manifest, "outputStyles", join(root, "output-styles")).flatMap((path) =>
    loader.inputs.kind(path) === "file"
      ? path
      : findMarkdown(loader.inputs, path, { stopsAtSkill: false }).map(({ file }) => file),
  );
  return files.flatMap(
    (file) =>
      loader.files.read(loader.inputs, file, "style", ({ fields, body }) => ({
        name: textField(fields.name) ?? fileStem(file),
        file,
        description: textField(fields.description),
        text: body,
        isForced: flagField(fields["force-for-plugin"]) === true,
      })) ?? [],
  );
}

function readServers(plugin: Plugin, manifest: Manifest): void {
  const kinds = [
    ["mcpServers", ".mcp.json", addServers],
    ["lspServers", ".lsp.json", addLanguageServers],
  ] as const;
  for (const [key, standard, add] of kinds) {
    for (const item of locations(manifest, key, join(plugin.root, standard))) {
      if ("inline" in item) add(plugin, item.origin, item.inline);
      else add(plugin, item.path, readJson(plugin.inputs, item.path) ?? {});
    }
  }
}

/** Fills a plugin that already has its root, and the name that applies when no manifest gives one. */
export function readClaudePlugin(loader: Loader, plugin: Plugin, entry: Entry | undefined): void {
  const { inputs, root } = plugin;
  const manifest = readClaudeManifest(plugin.hookInputs, root, entry);
  if (typeof manifest === "string") {
    plugin.rejection = manifest;
    return;
  }
  const { fields } = manifest;
  plugin.name = stringOr(fields.name) ?? plugin.name;
  plugin.version = textField(fields.version);
  plugin.description = textField(fields.description);
  plugin.dependencies = parseDependencies(fields.dependencies);
  plugin.options = parseOptions(fields.userConfig);
  plugin.prompts = [...readCommands(loader, root, manifest), ...readSkills(loader, plugin, manifest)];
  plugin.agents = paths(manifest, "agents", join(root, "agents")).flatMap((path) =>
    path.endsWith(".md") ? readAgent(loader, path) : readAgentDirectory(loader, path),
  );
  plugin.hooks = readHooks(plugin, manifest);
  plugin.outputStyles = readOutputStyles(loader, root, manifest);
  readServers(plugin, manifest);

  const has = (name: string): boolean => inputs.kind(join(root, name)) !== undefined;
  const instructions = INSTRUCTION_FILES.find(has);
  plugin.instructions = instructions && inputs.text(join(root, instructions))?.trim();
  if (has("bin")) plugin.binDirectory = join(root, "bin");
  const settings = readJson(inputs, join(root, "settings.json")) ?? fields.settings;
  plugin.mainAgent = stringOr(objectOr(settings).agent);
  for (const part of UNSUPPORTED_PARTS) {
    const isDeclared = fields[part] ?? objectOr(fields.experimental)[part] ?? has(part);
    if (isDeclared) inputs.warn(root, `Its ${part} do not load: OpenCode has nothing like them.`);
  }
}
