// Lets go of projects that no client has asked about or watched for a while.
import { forgetRuns } from "../hooks/run-history.ts";
import { allWatchers } from "../server/watchers.ts";
import { forgetProjects, openProjects } from "./open-projects.ts";
import type { Project } from "./project.ts";

const FORGET_AFTER_MS = 5 * 60_000;

let forgetting: NodeJS.Timeout | undefined;

export function watchedProjects(): Project[] {
  const directories = new Set(allWatchers().map(({ context }) => context.directory));
  return openProjects().flatMap(({ project, context }) => (directories.has(context.directory) ? project : []));
}

function forgetIdleProjects(): void {
  const watched = new Set(watchedProjects());
  forgetProjects(({ project, usedAt }) => !watched.has(project) && Date.now() - usedAt >= FORGET_AFTER_MS);
  const open = new Set(openProjects().map(({ project }) => project.directory));
  forgetRuns((directory) => open.has(directory));
}

export function scheduleForgetting(): void {
  forgetIdleProjects();
  clearTimeout(forgetting);
  forgetting = setTimeout(forgetIdleProjects, FORGET_AFTER_MS + 1000);
}
