// Every key of ocb's config. The shipped JSON Schema is generated from this.
import { z } from "zod";
import { featureSettings } from "../../protocol/features.ts";

const strings = z.array(z.string()).default([]);
const flag = z.boolean().default(false);

export const sourceFormat = z.enum(["claude", "agent-plugins", "auto"]);
export type SourceFormat = z.infer<typeof sourceFormat>;

const source = z.union([
  z.string().min(1),
  z.strictObject({
    path: z.string().min(1),
    format: sourceFormat.optional(),
    label: z.string().min(1).optional(),
    enabled: z.boolean().optional(),
  }),
]);

const optionValue = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type OptionValue = z.infer<typeof optionValue>;

export const configSchema = z.strictObject({
  $schema: z.string().optional(),

  sources: z.array(source).optional().describe("Directories to load plugins from, in priority order."),
  mode: z
    .enum(["mirror-claude", "installed"])
    .optional()
    .describe("Whether Claude's own tree follows Claude's settings, or loads all that is installed."),
  enabledPlugins: z.record(z.string(), z.boolean()).default({}).describe("Switches plugins on or off, by id."),
  blockedPlugins: strings.describe("Ids that never load, whatever else says."),
  extraKnownMarketplaces: z
    .record(z.string(), z.looseObject({ source: z.looseObject({ source: z.string() }) }))
    .default({})
    .describe("Marketplaces beyond those that a source has registered."),
  extraPluginDirs: z.record(z.string(), z.string()).default({}).describe("Plugin directories to load, by id."),
  skipInstalled: flag.describe("Loads nothing from the sources, only extraPluginDirs."),
  standalone: flag.describe(
    "Also bridges the hooks, commands, agents and MCP servers that Claude has outside plugins.",
  ),
  strict: flag.describe("A file that fails to parse keeps every plugin out."),

  names: z.enum(["both", "qualified", "short"]).default("both").describe("Which names components are listed under."),
  models: z
    .record(z.string(), z.string().regex(/^[^/]+\/./, "expected provider/model"))
    .default({})
    .describe("Maps Claude's model names, such as sonnet, to provider/model."),
  pluginOptions: z
    .record(z.string(), z.record(z.string(), optionValue))
    .default({})
    .describe("Values for each plugin's userConfig, by id. {env:NAME} reads a variable."),
  instructions: flag.describe("Injects the root CLAUDE.md of plugins in Claude's own tree too."),
  outputStyle: z.string().optional().describe("A plugin's output style, as plugin:name."),

  mcpDisabled: flag.describe("Starts no plugin's MCP servers."),
  lspDisabled: flag.describe("Starts no plugin's language servers."),
  disableAllHooks: flag.describe("Runs no plugin's hooks."),
  hooks: z
    .strictObject({
      timeout: z.number().positive().default(30).describe("Seconds, for a hook that sets none."),
      disabled: strings.describe("Hooks to switch off, by the names that `ocb show` prints. * is a wildcard."),
    })
    .prefault({}),

  promptBudget: z
    .int()
    .min(4096)
    .default(32_000)
    .describe("Bytes that listings and ocb's tools may add to a model request."),
  pinned: strings.describe("Components that are listed in full past the budget, as plugin:name. * is a wildcard."),
  hidden: strings.describe("Components to drop, as plugin:name. * is a wildcard."),

  recall: z
    .strictObject({ allProjects: flag.describe("Lets the model read other projects' sessions without asking.") })
    .prefault({}),
  plugins: featureSettings.prefault({}).describe("The TUI features and recall."),
});

export type Config = z.output<typeof configSchema>;
export type ConfigInput = z.input<typeof configSchema>;
export type ConfigKey = keyof ConfigInput;

export function configJsonSchema(): object {
  return { title: "ocb config", ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7" }) };
}
