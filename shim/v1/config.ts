// Puts the index into 1.x's config. Containers are replaced, never changed: they may be the global config's own
// objects, which every other project shares.
import { dirname } from "node:path";
import type { TakenNames } from "../../protocol/context.ts";
import type { HostAgent, HostIndex } from "../../protocol/host-index.ts";
import {
  CARRIER_SKILL,
  OTHER_PROJECTS_PERMISSION,
  READABLE_ROOT_PERMISSION,
  RELOAD_COMMAND,
  RELOAD_DESCRIPTION,
} from "../../protocol/host-names.ts";
import { bundlePath } from "../../protocol/launch.ts";

type Entries = Record<string, Record<string, unknown> | undefined>;

export interface Config {
  command?: Entries;
  agent?: Entries;
  mcp?: Entries;
  lsp?: boolean | Entries;
  skills?: { paths?: string[] };
  permission?: Record<string, unknown>;
  default_agent?: string;
}

/** 1.x appends the arguments to a template without a placeholder, and runs shell blocks in them. */
export const INERT_TEMPLATE = "ocb supplies this command's text when it is invoked.$99999";

/** A command that does nothing and has an `ask` rule, which is the only way to raise 1.x's own prompt. */
export const ASK_COMMAND = "true ocb-hook-asks";

/** Any language server in the config switches on all of these. */
const BUILT_IN_LANGUAGE_SERVERS =
  "astro,bash,biome,clangd,clojure-lsp,csharp,dart,deno,dockerfile,elixir-ls,eslint,fsharp,gleam,gopls,haskell-language-server,jdtls,julials,kotlin-ls,lua-ls,nixd,ocaml-lsp,oxlint,php intelephense,prisma,pyright,razor,ruby-lsp,rust,sourcekit-lsp,svelte,terraform,texlab,tinymist,ty,typescript,vue,yaml-ls,zls";

export function takenIn(config: Config): TakenNames {
  const names = (entries: Entries | undefined): string[] => Object.keys(entries ?? {});
  const skillPaths = config.skills?.paths ?? [];
  return {
    commands: names(config.command),
    agents: names(config.agent),
    servers: names(config.mcp),
    skills: [],
    skillPaths,
  };
}

function byName<Item extends { name: string }>(
  items: Item[],
  toEntry: (item: Item) => Record<string, unknown>,
): Entries {
  return Object.fromEntries(items.map((item) => [item.name, toEntry(item)]));
}

/** The user's entry of the same name overrides single fields. */
function agentEntry(agent: HostAgent, theirs: Record<string, unknown> = {}): Record<string, unknown> {
  const { name: _, isListed, deniedPermissions, deniedTools: __, topP, ...fields } = agent;
  const denials = Object.fromEntries(deniedPermissions.map((permission) => [permission, "deny"]));
  // 1.x lists every agent that is not primary, hidden or not, and starts any of them by name.
  const unlisted = isListed ? {} : { mode: "primary", hidden: true };
  return {
    ...fields,
    top_p: topP,
    ...unlisted,
    ...theirs,
    permission: { ...denials, ...(theirs.permission as object) },
  };
}

function withRules(
  { permission: theirs = {} }: Config,
  { readableRoots, guards, tools }: HostIndex,
): Config["permission"] {
  const readable = Object.fromEntries(readableRoots.map((root) => [`${root}/*`, "allow"]));
  const shellRule = Object.entries(theirs).findLast(([key]) => key === "*" || key === "bash")?.[1];
  // The last rule wins: the user's outrank the first of ours, and the second must not bring back a denied tool.
  const mayAsk = shellRule !== "deny" && guards.plugins.length > 0;
  return {
    ...(readableRoots.length > 0 ? { [READABLE_ROOT_PERMISSION]: readable } : {}),
    ...theirs,
    // 1.x allows whatever no rule names.
    ...(tools.length > 0 ? { [OTHER_PROJECTS_PERMISSION]: theirs[OTHER_PROJECTS_PERMISSION] ?? "ask" } : {}),
    ...(mayAsk ? { "bas?": { [`${ASK_COMMAND} *`]: "ask" } } : {}),
  };
}

export function inject(config: Config, index: HostIndex | undefined): void {
  const commands = [{ name: RELOAD_COMMAND, description: RELOAD_DESCRIPTION }, ...(index?.commands ?? [])];
  config.command = {
    ...byName(commands, ({ description }) => ({ description, template: INERT_TEMPLATE })),
    ...config.command,
  };
  if (!index) return;

  const theirAgents = config.agent;
  config.agent = { ...theirAgents, ...byName(index.agents, (agent) => agentEntry(agent, theirAgents?.[agent.name])) };
  config.default_agent ??= index.defaultAgent;
  config.mcp = { ...byName(index.servers, ({ name: _, ...server }) => server), ...config.mcp };
  config.permission = withRules(config, index);
  const carrier = index.hasUnlistedPrompts ? [dirname(bundlePath(`${CARRIER_SKILL}/SKILL.md`))] : [];
  const paths = [...(config.skills?.paths ?? []), ...index.skills.map(({ directory }) => directory), ...carrier];
  config.skills = { ...config.skills, paths };

  if (index.languageServers.length === 0 || config.lsp === false) return;
  const builtIn = config.lsp ? [] : BUILT_IN_LANGUAGE_SERVERS.split(",");
  config.lsp = {
    ...Object.fromEntries(builtIn.map((id) => [id, { disabled: true }])),
    ...byName(index.languageServers, ({ name: _, ...server }) => server),
    ...(config.lsp === true ? {} : config.lsp),
  };
}
