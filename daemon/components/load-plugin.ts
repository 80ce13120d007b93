// Loads a plugin of any format, and keeps it for every project until one of its files changes.

import { join } from "node:path";
import { messageOf } from "../../protocol/text.ts";
import { Inputs } from "../files/inputs.ts";
import { addAgentPluginSide, readAgentPlugin } from "./agent-plugin.ts";
import { declaresAgentPlugin } from "./agent-plugin-manifest.ts";
import { CLAUDE_MANIFEST, type Entry } from "./claude-manifest.ts";
import { readClaudePlugin } from "./claude-plugin.ts";
import { ParsedFiles } from "./markdown-files.ts";
import { emptyPlugin, type Plugin } from "./model.ts";
import { cachedPlugin, cachePlugin } from "./plugin-cache.ts";
import { withoutClashes } from "./prompts.ts";
import { readStandalone, type StandaloneFiles } from "./standalone.ts";

/** All that a load depends on, besides the files. */
export interface PluginLocation {
  root: string;
  /** The name that applies when no manifest gives one. */
  name: string;
  /** `auto` goes by the manifests, and prefers Claude's. */
  format: "claude" | "agent-plugins" | "auto";
  entry?: Entry;
  standalone?: StandaloneFiles;
}

/** Weak, so that a plugin which no open project uses is forgotten. */
const loaded = new Map<string, WeakRef<Plugin>>();
const parsedFiles = new WeakMap<Plugin, ParsedFiles>();
const forget = new FinalizationRegistry<string>((key) => loaded.get(key)?.deref() || loaded.delete(key));

function read(location: PluginLocation, files: ParsedFiles): Plugin {
  const { root } = location;
  const inputs = new Inputs();
  inputs.listOnce(root);
  const hasAgentManifest = declaresAgentPlugin(inputs, root);
  const hasClaudeManifest = hasAgentManifest && inputs.kind(join(root, CLAUDE_MANIFEST)) !== undefined;
  const isAgentPlugin =
    location.format === "agent-plugins" || (location.format === "auto" && hasAgentManifest && !hasClaudeManifest);
  const plugin = emptyPlugin(location.name, root, isAgentPlugin ? "agent-plugins" : "claude", inputs, new Inputs());
  plugin.hasDualManifest = hasClaudeManifest;
  const loader = { inputs, files };
  try {
    if (location.standalone) readStandalone(loader, plugin, location.standalone);
    else if (isAgentPlugin) readAgentPlugin(loader, plugin);
    else readClaudePlugin(loader, plugin, location.entry);
    if (!isAgentPlugin && hasClaudeManifest && !plugin.rejection) addAgentPluginSide(plugin);
  } catch (error) {
    // A tree that changes while it is read, say. It must not take other plugins with it.
    plugin.rejection = messageOf(error);
  }
  plugin.prompts = withoutClashes(inputs, plugin.prompts);
  plugin.agents = withoutClashes(inputs, plugin.agents);
  inputs.include(plugin.hookInputs);
  if (plugin.rejection) inputs.error(undefined, `The plugin does not load: ${plugin.rejection}.`);
  return plugin;
}

function parse(key: string, location: PluginLocation, previous: Plugin | undefined): Plugin {
  const files = new ParsedFiles(previous && parsedFiles.get(previous));
  const plugin = read(location, files);
  files.seal();
  parsedFiles.set(plugin, files);
  cachePlugin(key, plugin);
  return plugin;
}

/** `checked` are plugins that this request has found unchanged already. */
export function loadPlugin(location: PluginLocation, checked?: Set<Plugin>): Plugin {
  const key = JSON.stringify(location);
  const known = loaded.get(key)?.deref();
  if (known && (checked?.has(known) || known.inputs.isFresh())) return known;
  const plugin = (!known && cachedPlugin(key)) || parse(key, location, known);
  loaded.set(key, new WeakRef(plugin));
  forget.register(plugin, key);
  return plugin;
}
