// The manifest of an Agent Plugins 1.0.0 package (agent-plugins.org), and its rule that files stay inside the root.
import { join } from "node:path";
import { z } from "zod";
import { Inputs } from "../files/inputs.ts";
import { isObject, type JsonObject, objectOr, readJson, stringOr } from "../files/json.ts";
import { isInside } from "../files/paths.ts";
import { describeIssue } from "./issues.ts";

export const SCHEMA_BASE = "https://agent-plugins.org/schemas/1.0.0/";

const text = z.string().optional();

const manifestSchema = z.object({
  $schema: z.string(),
  name: z
    .string()
    .max(64)
    .regex(
      /^(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/,
      "must be lowercase letters and digits, with single - or . between",
    ),
  version: text,
  description: text,
  homepage: text,
  repository: text,
  license: text,
  keywords: z.array(z.string()).optional(),
  author: z.strictObject({ name: text, email: text, url: text }).optional(),
  extensions: z.unknown().optional(),
});

export type AgentManifest = z.infer<typeof manifestSchema> & { file: string; extensions: JsonObject };

/** Whether the path, with links followed, stays inside the root. One that does not is reported. */
export function isContained(inputs: Inputs, root: string, path: string): boolean {
  const real = inputs.realPath(path);
  if (real === undefined || isInside(inputs.realPath(root) ?? root, real)) return true;
  return inputs.error(path, "Resolves outside the plugin, so it is skipped.") ?? false;
}

/** True for a broken manifest too, as long as it names the standard, so that its fault gets reported. */
export function declaresAgentPlugin(inputs: Inputs, root: string): boolean {
  const file = join(root, "plugin.json");
  return Boolean(inputs.track(file) && new Inputs().text(file)?.includes("agent-plugins.org"));
}

export function schemaProblem(value: unknown, fileName: string): string | undefined {
  if (value === SCHEMA_BASE + fileName) return undefined;
  const version = /agent-plugins\.org\/schemas\/([^/]+)\//.exec(stringOr(value) ?? "")?.[1];
  if (version && version !== "1.0.0") return `it is for Agent Plugins ${version}, and only 1.0.0 is supported`;
  return `"$schema" must be ${SCHEMA_BASE}${fileName}`;
}

/** Returns text when the package is rejected. */
export function readAgentManifest(inputs: Inputs, root: string): AgentManifest | string {
  const file = join(root, "plugin.json");
  if (!isContained(inputs, root, file)) return `${file} resolves outside the plugin`;
  const json = readJson(inputs, file);
  if (!json) return `${file} cannot be read`;
  const parsed = manifestSchema.safeParse(json);
  const problem = schemaProblem(json.$schema, "plugin.schema.json") ?? (parsed.error && describeIssue(parsed.error));
  if (problem || !parsed.success) return `${file}: ${problem}`;
  for (const key of Object.keys(json)) {
    if (!Object.hasOwn(manifestSchema.shape, key)) inputs.warn(file, `Unknown key "${key}" is ignored.`);
  }
  if ("extensions" in json && !isObject(json.extensions))
    inputs.warn(file, '"extensions" is ignored: it is no object.');
  return { ...parsed.data, file, extensions: objectOr(json.extensions) };
}
