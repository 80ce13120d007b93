// Finds plugins that no registry lists: a source's child folders, named folders, and Claude's skills folders.
import { basename, delimiter, join } from "node:path";
import { homeDirectory } from "../../protocol/paths.ts";
import { declaresAgentPlugin } from "../components/agent-plugin-manifest.ts";
import { CLAUDE_MANIFEST } from "../components/claude-manifest.ts";
import type { PluginLocation } from "../components/load-plugin.ts";
import { Inputs } from "../files/inputs.ts";
import { type JsonObject, readJson, stringOr } from "../files/json.ts";
import { resolveUserPath } from "../files/paths.ts";
import { type Candidate, type Decision, type Source, type Survey, splitId } from "./candidate.ts";
import { claudeDirectory, projectSettingsFiles } from "./claude-settings.ts";
import { claudeDecision, configDecision, ON_BY_DEFAULT } from "./enablement.ts";

const RESERVED_CHILDREN = ["cache", "data", "marketplaces", "repos"];

/** A source for plugins that come from no declared one. */
function ownSource(path: string, label: string, origin: Source["origin"], isClaudesOwn: boolean): Source {
  return { path, label, format: "auto", enabled: true, origin, isClaudesOwn, mirrorsClaude: isClaudesOwn };
}

function inPlace(
  survey: Survey,
  source: Source,
  id: string,
  location: Omit<PluginLocation, "name">,
  fallback: Decision = ON_BY_DEFAULT,
): Candidate {
  const { root } = location;
  const decision = configDecision(survey, [id]) ?? (source.mirrorsClaude ? claudeDecision(survey, [id]) : undefined);
  const candidate = {
    id,
    source,
    decision: decision ?? fallback,
    tried: [root],
    isFromRepository: source.origin === "project",
  };
  if (survey.rootInputs.kind(root) !== "directory") return { ...candidate, problem: `${root} is no folder` };
  return { ...candidate, resolvedVia: "directory", location: { ...location, name: splitId(id).name } };
}

/** Only to learn a name. Loading the plugin reports what is wrong with the file. */
function peek(inputs: Inputs, file: string): JsonObject | undefined {
  return inputs.track(file) && (readJson(new Inputs(), file) ?? {});
}

/** The name that a folder's manifests give it, Claude's first. Undefined when it has neither. */
export function manifestName(inputs: Inputs, root: string, format: Source["format"]): string | undefined {
  const read = (file: string): JsonObject | undefined => peek(inputs, join(root, file));
  const claude = format === "agent-plugins" ? undefined : read(CLAUDE_MANIFEST);
  const manifest = claude ?? (declaresAgentPlugin(inputs, root) ? read("plugin.json") : undefined);
  return manifest && (stringOr(manifest.name) || basename(root));
}

export function discoverChildren(survey: Survey, source: Source): Candidate[] {
  const children = survey.inputs
    .list(source.path)
    .filter((name) => !name.startsWith(".") && !RESERVED_CHILDREN.includes(name));
  return children.flatMap((child) => {
    const root = join(source.path, child);
    const name = manifestName(survey.rootInputs, root, source.format);
    const unmirrored = { ...source, mirrorsClaude: false };
    return name ? [inPlace(survey, unmirrored, `${name}@${source.label}`, { root, format: source.format })] : [];
  });
}

export function discoverExtraDirectories(survey: Survey): Candidate[] {
  return survey.layers.flatMap(({ values, scope, base }) =>
    Object.entries(values.extraPluginDirs ?? {}).map(([id, path]) => {
      const root = resolveUserPath(path, base, survey.env);
      return inPlace(survey, ownSource(root, "extraPluginDirs", scope, false), id, { root, format: "auto" });
    }),
  );
}

export function discoverInline(survey: Survey): Candidate[] {
  const paths = survey.env.CLAUDE_CODE_PLUGIN_DIRS?.split(delimiter).filter(Boolean) ?? [];
  return paths.map((path) => {
    const root = resolveUserPath(path, survey.directory, survey.env);
    const id = `${manifestName(survey.rootInputs, root, "claude") ?? basename(root)}@inline`;
    return inPlace(survey, ownSource(root, "inline", "default", true), id, { root, format: "claude" });
  });
}

/** The user's Claude folder, then the project's unless that is the same one. */
function claudeFolders({ env, directory }: Survey): { folder: string; origin: "user" | "project" }[] {
  const user = { folder: claudeDirectory(env), origin: "user" as const };
  const project = { folder: join(directory, ".claude"), origin: "project" as const };
  return project.folder === user.folder ? [user] : [user, project];
}

export function discoverSkillsDirectories(survey: Survey): Candidate[] {
  return claudeFolders(survey).flatMap(({ folder, origin }) => {
    const source = ownSource(join(folder, "skills"), "skills-dir", origin, true);
    return survey.rootInputs.list(source.path).flatMap((child) => {
      const root = join(source.path, child);
      const manifest = peek(survey.rootInputs, join(root, CLAUDE_MANIFEST));
      if (!manifest) return [];
      const off: Decision = { enabled: false, scope: "default", reason: "its manifest sets defaultEnabled to false" };
      const id = `${stringOr(manifest.name) ?? child}@skills-dir`;
      return inPlace(
        survey,
        source,
        id,
        { root, format: "claude" },
        manifest.defaultEnabled === false ? off : undefined,
      );
    });
  });
}

export function discoverStandalone(survey: Survey): Candidate[] {
  const { env, directory, repository, rootInputs } = survey;
  const home = homeDirectory(env);
  // The project's first, since its commands and agents outrank the user's.
  return claudeFolders(survey)
    .reverse()
    .flatMap(({ folder, origin }) => {
      const standalone =
        origin === "user"
          ? {
              settings: [join(folder, "settings.json")],
              servers: join(env.CLAUDE_CONFIG_DIR ? folder : home, ".claude.json"),
              hasUnseenSkills: folder !== join(home, ".claude"),
            }
          : {
              settings: projectSettingsFiles(env, directory, repository),
              servers: join(directory, ".mcp.json"),
              hasUnseenSkills: false,
            };
      if (![folder, standalone.servers, ...standalone.settings].some((path) => rootInputs.kind(path))) return [];
      const id = `${origin}@standalone`;
      const location: PluginLocation = { root: folder, name: origin, format: "claude", standalone };
      const candidate = inPlace(survey, ownSource(folder, "standalone", origin, false), id, location);
      return { ...candidate, problem: undefined, resolvedVia: "standalone", location };
    });
}
