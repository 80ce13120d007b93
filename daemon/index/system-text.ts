// What plugins add to the system prompt.
import { type OutputStyle, qualify } from "../components/model.ts";
import { claudeSetting } from "../discovery/claude-settings.ts";
import { pathVariables, substitute } from "../expansion/variables.ts";
import { type ActivePlugin, injected, type Project } from "./project.ts";

/** Claude Code ignores a root CLAUDE.md, and those in its tree are mostly written for contributors. */
export function instructionsOf(owner: ActivePlugin, project: Project): string {
  const { instructions, format } = owner.plugin;
  const isWanted = format === "agent-plugins" || !owner.source.isClaudesOwn || project.config.instructions;
  if (!instructions || !isWanted) return "";
  return `Instructions from the plugin ${owner.id}:\n${substitute(instructions, pathVariables(owner, project))}`;
}

/** A style that a plugin forces, else the one that the user chose. */
export function activeOutputStyle(project: Project): OutputStyle | undefined {
  const chosen = project.config.outputStyle ?? claudeSetting(project.claude, "outputStyle");
  const styles = injected(project).flatMap(({ plugin }) =>
    plugin.outputStyles.map((style) => ({ ...style, name: qualify(plugin, style.name) })),
  );
  return styles.find(({ isForced }) => isForced) ?? styles.find(({ name }) => name === chosen);
}
