// An agent's `tools` and `disallowedTools`. They only ever take tools away, so the user's own rules stand.
import type { Host } from "../../protocol/context.ts";
import type { HostAgent } from "../../protocol/host-index.ts";
import type { Agent } from "../components/model.ts";
import { builtInTools, serverPrefixes } from "../hooks/tool-names.ts";
import type { View } from "../index/view.ts";
import { namesTool, parseRule } from "./claude-rules.ts";

const verdicts = new WeakMap<Agent, Map<string, boolean>>();

/** As in Claude Code, a specifier narrows nothing: `Bash(git *)` stands for all of Bash. */
export function mayUse(agent: Agent, toolName: string): boolean {
  // Each new index asks about every tool for every agent.
  const known = verdicts.get(agent) ?? new Map<string, boolean>();
  verdicts.set(agent, known);
  const isNamed = (rule: string): boolean => namesTool(rule, toolName);
  const verdict = known.get(toolName) ?? (!agent.disallowedTools.some(isNamed) && (agent.tools?.some(isNamed) ?? true));
  known.set(toolName, verdict);
  return verdict;
}

export function agentDenials(
  agent: Agent,
  view: View,
  host: Host | undefined,
): Pick<HostAgent, "deniedPermissions" | "deniedTools"> {
  if (!agent.tools && agent.disallowedTools.length === 0) return { deniedPermissions: [], deniedTools: [] };
  const servers = serverPrefixes(view.names);
  const named = agent.tools?.map((rule) => parseRule(rule).tool) ?? [];
  const isServerUsable = ({ claude }: { claude: string }): boolean =>
    mayUse(agent, `${claude}*`) || named.some((tool) => tool.startsWith(claude));
  const tools = [
    ...builtInTools(host).map(({ id, names, permission }) => ({
      id,
      permission,
      isUsable: names.some((name) => mayUse(agent, name)),
    })),
    ...view.tools.map(({ name }) => ({ id: name, permission: name, isUsable: mayUse(agent, name) })),
  ];
  const usable = new Set(tools.filter(({ isUsable }) => isUsable).map(({ permission }) => permission));
  const denied = tools.filter(({ isUsable }) => !isUsable);
  const usableServers = servers.filter(isServerUsable);
  // The pattern for `db_*` would hide `db_admin_*` too.
  const deniedServers = servers.filter(
    ({ host: prefix }) => !usableServers.some((other) => other.host.startsWith(prefix)),
  );
  const permissions = denied.map(({ permission }) => permission).filter((permission) => !usable.has(permission));
  return {
    deniedPermissions: [...new Set(permissions), ...deniedServers.map(({ host: prefix }) => `${prefix}*`)],
    // 2.x reaches the user's own servers only through `execute`. Denying its permission would expose what it wraps.
    deniedTools: [...denied.map(({ id }) => id), ...(agent.tools && usableServers.length === 0 ? ["execute"] : [])],
  };
}
