// What both the daemon and the shim know about hosts.

/** The skill that stands in for a command or skill which the host does not hold. The daemon supplies the text. */
export const CARRIER_SKILL = "plugin-skill";

export const RELOAD_COMMAND = "ocb-reload";
export const RELOAD_DESCRIPTION = "Reload Claude plugins once no turn is running [ocb]";

/** Matches `external_directory` as a pattern, and so keeps ocb's rules on 1.x apart from the user's. */
export const READABLE_ROOT_PERMISSION = "external_directory*";

/** 2.2 is the first of its line with the hook that Stop hooks need. */
const OLDEST_HOST_VERSIONS: Record<string, string> = { 0: "1.18.29", 1: "1.18.29", 2: "2.2.0" };

/** Says so when this OpenCode is too old. Preview builds, which call themselves 0.0.0, pass. */
export function hostVersionProblem(version: string): string | undefined {
  const oldest = OLDEST_HOST_VERSIONS[Number.parseInt(version, 10)];
  const isOld = oldest && !version.startsWith("0.0.0") && version.localeCompare(oldest, "en", { numeric: true }) < 0;
  return isOld ? `ocb needs OpenCode ${oldest} or later, and this is ${version}.` : undefined;
}

/** Asked for before the model reads another project's sessions. */
export const OTHER_PROJECTS_PERMISSION = "recall_other_projects";
