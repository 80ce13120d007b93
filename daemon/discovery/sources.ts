// The directories that plugins are loaded from, in priority order.
import { basename, dirname, join } from "node:path";
import { type Environment, homeDirectory } from "../../protocol/paths.ts";
import type { SourceFormat } from "../config/schema.ts";
import { resolveUserPath } from "../files/paths.ts";
import type { Source, Survey } from "./candidate.ts";
import { claudePluginsDirectory } from "./claude-settings.ts";

interface Declaration extends Pick<Source, "path" | "origin" | "originFile"> {
  format?: SourceFormat;
  label?: string;
  enabled?: boolean;
}

export function agentsPluginsDirectory(env: Environment): string {
  return join(homeDirectory(env), ".agents/plugins");
}

function defaultLabel(path: string): string {
  return basename(basename(path) === "plugins" ? dirname(path) : path).replace(/^\.+/, "");
}

export function readSources({
  env,
  layers,
  config,
  inputs,
}: Pick<Survey, "env" | "layers" | "config" | "inputs">): Source[] {
  const claudeTree = claudePluginsDirectory(env);
  const real = (path: string): string => inputs.realPath(path) ?? path;
  const declared = layers.flatMap(({ values, scope, file, base }) =>
    (values.sources ?? []).map((item): Declaration => {
      const fields = typeof item === "string" ? { path: item } : item;
      return { ...fields, path: resolveUserPath(fields.path, base, env), origin: scope, originFile: file };
    }),
  );
  const defaults: Declaration[] = [
    { path: claudeTree, format: "claude", origin: "default" },
    { path: agentsPluginsDirectory(env), origin: "default" },
  ];

  const sources = new Map<string, Source>();
  for (const declaration of layers.some(({ values }) => values.sources) ? declared : defaults) {
    const { path, format = "auto", label = defaultLabel(path), enabled = true, origin, originFile } = declaration;
    if (sources.has(real(path))) continue;
    if (enabled && origin !== "default" && inputs.kind(path) !== "directory") {
      inputs.warn(originFile, `The source ${path} is no folder.`);
    }
    const isClaudesOwn = real(path) === real(claudeTree);
    const mode = config.mode ?? (originFile?.endsWith("/agent-plugin-support.json") ? "installed" : "mirror-claude");
    const mirrorsClaude = isClaudesOwn && mode === "mirror-claude";
    sources.set(real(path), { path, format, label, enabled, origin, originFile, isClaudesOwn, mirrorsClaude });
  }
  return [...sources.values()];
}
