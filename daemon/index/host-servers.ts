// MCP and language servers, with their variables filled in from the client's environment.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import { type HostLanguageServer, type HostServer, hostServer } from "../../protocol/host-index.ts";
import { describeIssue } from "../components/issues.ts";
import { qualify, type Server } from "../components/model.ts";
import {
  effectiveOptions,
  optionVariables,
  pathVariables,
  substitute,
  substituteWithEnvironment,
} from "../expansion/variables.ts";
import { Inputs } from "../files/inputs.ts";
import { isInside } from "../files/paths.ts";
import type { Named } from "./names.ts";
import { type ActivePlugin, injected, type Project } from "./project.ts";
import type { View } from "./view.ts";

export interface ResolvedServer {
  named: Named<Server>;
  /** Text when it is left out, saying why. */
  server: HostServer | string;
}

type Expand = (text: string) => string;

function mapValues(record: Record<string, string>, expand: Expand): Record<string, string> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, expand(value)]));
}

function claudeExpansion(owner: ActivePlugin, project: Project, { env }: ClientContext): Expand {
  const variables = { ...pathVariables(owner, project), ...optionVariables(effectiveOptions(owner, project, env)) };
  return (text) => substituteWithEnvironment(text, variables, env);
}

function claudeServer(
  { owner, listed: name, component: server }: Named<Server>,
  project: Project,
  context: ClientContext,
): HostServer {
  const expand = claudeExpansion(owner, project, context);
  if (server.type !== "stdio")
    return { type: "remote", name, url: expand(server.url), headers: mapValues(server.headers, expand) };
  const environment = { ...pathVariables(owner, project), ...mapValues(server.env, expand) };
  return {
    type: "local",
    name,
    command: [server.command, ...server.args].map(expand),
    environment,
    cwd: project.directory,
  };
}

/** By the Agent Plugins standard: two variables, in arguments, env values and `cwd` alone. */
function standardServer({ owner, listed: name, component: server }: Named<Server>): HostServer | string {
  if (server.type !== "stdio") return { type: "remote", name, url: server.url, headers: server.headers };
  const real = (path: string): string => new Inputs().realPath(path) ?? path;
  const variables = { PLUGIN_ROOT: real(owner.plugin.root), PLUGIN_DATA: owner.dataDirectory };
  const expand: Expand = (text) => substitute(text, variables);
  const cwd = resolve(variables.PLUGIN_ROOT, expand(server.cwd ?? "."));
  if (server.cwd?.startsWith("${PLUGIN_DATA}")) {
    const isContained =
      isInside(owner.dataDirectory, cwd) && (real(cwd) === cwd || isInside(real(owner.dataDirectory), real(cwd)));
    if (!isContained) return '"cwd" resolves outside the data directory';
  }
  const environment = { ...mapValues(server.env, expand), ...variables };
  return { type: "local", name, command: [server.command, ...server.args.map(expand)], environment, cwd };
}

export function resolveServers({ project, names }: View, context: ClientContext): ResolvedServer[] {
  const definitions = new Map<string, string>();
  function resolveOne(named: Named<Server>): HostServer | string {
    const { component, qualified, owner } = named;
    if (project.config.mcpDisabled) return "mcpDisabled is set";
    if (component.type === "sse" && context.host === "v2") return "OpenCode 2.x has no legacy SSE";
    const server = component.format === "claude" ? claudeServer(named, project, context) : standardServer(named);
    if (typeof server === "string") return server;
    const { error } = hostServer.safeParse(server);
    if (error) return `${describeIssue(error)}, once its variables are filled in`;
    if (component.format !== "claude") return server;

    // Each plugin's own three variables do not make a definition a different one.
    const own = component.type === "stdio" ? mapValues(component.env, claudeExpansion(owner, project, context)) : {};
    const definition = JSON.stringify({ ...server, name: undefined, environment: own });
    const twin = definitions.get(definition);
    if (!twin) definitions.set(definition, qualified);
    return twin ? `it is the same server as ${twin}` : server;
  }
  return names.servers.map((named) => ({ named, server: resolveOne(named) }));
}

/** A server cannot start in a folder that does not exist. */
export function prepareServer({ named, server }: ResolvedServer): void {
  if (typeof server === "string" || server.type !== "local") return;
  const { dataDirectory } = named.owner;
  mkdirSync(server.cwd && isInside(dataDirectory, server.cwd) ? server.cwd : dataDirectory, { recursive: true });
}

/** The first server to claim an extension keeps it. */
export function resolveLanguageServers(project: Project, context: ClientContext): HostLanguageServer[] {
  const claimed = new Set<string>();
  return (project.config.lspDisabled ? [] : injected(project)).flatMap((owner) =>
    owner.plugin.languageServers.flatMap((server) => {
      const extensions = server.extensions.filter((extension) => !claimed.has(extension));
      for (const extension of extensions) claimed.add(extension);
      const expand = claudeExpansion(owner, project, context);
      const env = { ...pathVariables(owner, project), ...mapValues(server.env, expand) };
      const initialization =
        server.initialization &&
        JSON.parse(JSON.stringify(server.initialization), (_, value) =>
          typeof value === "string" ? expand(value) : value,
        );
      const name = qualify(owner.plugin, server.name);
      return extensions.length > 0
        ? [{ name, command: server.command.map(expand), extensions, env, initialization }]
        : [];
    }),
  );
}
