// Switches a plugin on or off in ocb's own config. Claude's settings are never written.
import { existsSync } from "node:fs";
import { splitId } from "../discovery/candidate.ts";
import { configDecision } from "../discovery/enablement.ts";
import { marketplacesOf } from "../discovery/marketplaces.ts";
import { UserError } from "../errors.ts";
import { editJson } from "../files/edit-json.ts";
import type { Project } from "../index/project.ts";
import { type Layer, layerFiles } from "./layers.ts";
import { findPluginId } from "./plugin-id.ts";

/** The project's plugins, and those that the named marketplace offers, which need no install when it is a folder. */
function switchableIds(project: Project, given: string): string[] {
  const { marketplace } = splitId(given);
  const offered = project.sources.flatMap((source) => [
    ...(marketplacesOf(project, source)(marketplace)?.catalogue?.entries.keys() ?? []),
  ]);
  const switched = Object.keys(project.config.enabledPlugins);
  return [
    ...new Set([
      ...project.members.map(({ id }) => id),
      ...offered.map((name) => `${name}@${marketplace}`),
      ...switched,
    ]),
  ];
}

/** The highest file of the scope that exists, or else the scope's ocb.jsonc. */
function writableFile({ env, repository }: Pick<Project, "env" | "repository">, scope: "user" | "project"): string {
  const files = layerFiles(env, repository.root).filter(
    (layer) => layer.scope === scope && !layer.file.includes("aexol-"),
  );
  const file = (files.find((layer) => existsSync(layer.file)) ?? files[0])?.file;
  if (!file) throw new UserError("The home directory is not a project. Run this inside one.");
  return file;
}

/** Writes nothing when a higher layer would override the change. */
export async function setEnabled(
  project: Project,
  given: string,
  enabled: boolean,
  scope: "user" | "project",
): Promise<{ id: string; file: string }> {
  const id = findPluginId(given, switchableIds(project, given));
  const file = writableFile(project, scope);
  const order = layerFiles(project.env, project.repository.root).map((layer) => layer.file);
  const isHigher = (layer: Layer): boolean =>
    layer.scope === "options" || order.indexOf(layer.file ?? "") < order.indexOf(file);
  const layers = project.layers.filter((layer) => isHigher(layer) || layer.values.blockedPlugins?.includes(id));
  const override = configDecision({ layers }, [id]);
  if (override && override.enabled !== enabled) {
    const cause = override.reason ?? `enabled in ${override.file}`;
    throw new UserError(`${id} is ${cause}, which outranks ${file}. Change it there; nothing was written.`);
  }
  await editJson(file, () => [{ path: ["enabledPlugins", id], value: enabled }]);
  return { id, file };
}
