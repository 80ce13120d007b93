// What a repository asks to switch on, and whether the user has agreed to exactly that.

import { digest, type Environment } from "../../protocol/paths.ts";
import type { TrustStatus } from "../../protocol/status.ts";
import { messageOf } from "../../protocol/text.ts";
import { allHooks, type HookAction, type Plugin } from "../components/model.ts";
import { SWITCH_KEYS } from "../config/layers.ts";
import type { ConfigKey } from "../config/schema.ts";
import type { Survey } from "../discovery/candidate.ts";
import { isInside } from "../files/paths.ts";
import { stateFile, statePath } from "../state/state-file.ts";

/** One thing to trust. The hash covers more than the lines show: env and header values too. */
export interface Claim {
  lines: string[];
  hash: string;
}

interface TrustRow {
  repository: string;
  fingerprint: string;
}

export function describeAction(action: HookAction): string {
  if (action.type === "command") return [action.command, ...(action.args ?? [])].join(" ");
  return action.type === "http" ? `POST ${action.url}` : `${action.type}: ${action.prompt}`;
}

export function settingsClaims({ layers, claude }: Survey): Claim[] {
  const fromConfig = layers
    .filter(({ scope }) => scope === "project")
    .flatMap(({ file, values }) =>
      Object.entries(values)
        .filter(([key]) => !SWITCH_KEYS.includes(key as ConfigKey))
        .map(([key, value]) => `${file} sets ${key} to ${JSON.stringify(value)}`),
    );
  const fromClaude = claude
    .filter(({ scope, values }) => scope === "project" && values.disableAllHooks === true)
    .map(({ file }) => `${file} switches off every hook`);
  return [...fromConfig, ...fromClaude].map((line) => ({ lines: [line], hash: digest(line, 32) }));
}

export function pluginClaims(id: string, plugin: Plugin): Claim[] {
  const { root, prompts, agents, servers, languageServers, binDirectory } = plugin;
  const hooks = allHooks(plugin);
  if (!plugin.name && [prompts, agents, hooks, servers].every((list) => list.length === 0)) return [];
  const withEnv = (env: object): string =>
    Object.keys(env).length > 0 ? ` (sets ${Object.keys(env).join(", ")})` : "";
  const lines = [
    `${id} in ${root}: commands and skills ${prompts.length}, agents ${agents.length}`,
    ...hooks.map(
      ({ name, matcher, action }) => `  hook ${name}${matcher && ` on ${matcher}`}: ${describeAction(action)}`,
    ),
    ...servers.map((server) => {
      const target =
        server.type === "stdio" ? [server.command, ...server.args].join(" ") + withEnv(server.env) : server.url;
      return `  MCP server ${server.name}: ${target}`;
    }),
    ...languageServers.map(
      ({ name, command, env }) => `  language server ${name}: ${command.join(" ")}${withEnv(env)}`,
    ),
    ...(binDirectory ? [`  puts ${binDirectory} on PATH`] : []),
  ];
  return [{ lines, hash: digest(JSON.stringify([id, root, hooks, servers, languageServers, binDirectory]), 32) }];
}

/** Trust is recorded for the folder in which it was given, because Claude's project files differ by folder. */
function rowsIn(env: Environment, repository: string): TrustRow[] {
  const rows = stateFile(env).prepare<[], TrustRow>("SELECT repository, fingerprint FROM trust").all();
  return rows.filter((row) => isInside(repository, row.repository));
}

export function assessTrust({ env, inputs, repository }: Survey, claims: Claim[]): TrustStatus {
  const status = {
    repository: repository.root,
    items: claims.flatMap(({ lines }) => lines),
    fingerprint: claims.map(({ hash }) => hash).join(" "),
  };
  if (claims.length === 0) return { ...status, state: "nothing" };
  let rows: TrustRow[] = [];
  try {
    if (inputs.track(statePath(env))) rows = rowsIn(env, repository.root);
  } catch (error) {
    inputs.warn(statePath(env), `Trust cannot be read, so none applies: ${messageOf(error)}`);
  }
  const trusted = new Set(rows.flatMap(({ fingerprint }) => fingerprint.split(" ")));
  if (claims.every(({ hash }) => trusted.has(hash))) return { ...status, state: "trusted" };
  return { ...status, state: rows.length > 0 ? "changed" : "untrusted" };
}

export function grantTrust(env: Environment, directory: string, fingerprint: string): void {
  stateFile(env).prepare("INSERT OR REPLACE INTO trust VALUES (?, ?, ?)").run(directory, fingerprint, Date.now());
}

/** Returns whether there was any. */
export function revokeTrust(env: Environment, repository: string): boolean {
  const rows = rowsIn(env, repository);
  for (const row of rows) stateFile(env).prepare("DELETE FROM trust WHERE repository = ?").run(row.repository);
  return rows.length > 0;
}
