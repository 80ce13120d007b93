// Which sessions a query covers, and whether that reaches outside the current project.
import { basename } from "node:path";
import type { ClientContext } from "../../protocol/context.ts";
import { UserError } from "../errors.ts";
import { Inputs } from "../files/inputs.ts";
import { isInside, resolveUserPath } from "../files/paths.ts";
import { findRepository } from "../files/repository.ts";
import type { Catalog, Session } from "./catalog.ts";

/** 1.x files every folder without a git commit under this one id, so it stands for no project in particular. */
const NO_PROJECT = "global";

export type SessionTest = (session: Session) => boolean;

export interface Selectors {
  session?: string;
  project?: string;
  worktree?: string;
}

function realPath(path: string): string {
  return new Inputs().realPath(path) ?? path;
}

/** Follows OpenCode, for which the worktrees and clones of a repository are one project. */
export function projectAt({ sessions, projects }: Catalog, directory: string): SessionTest {
  const inputs = new Inputs();
  const real = realPath(directory);
  const { root, mainRoot } = findRepository(inputs, real);
  const places = new Set([directory, real, root, mainRoot]);
  const ids = new Set(projects.filter(({ worktree }) => places.has(worktree)).map(({ id }) => id));
  for (const session of sessions.values()) if (places.has(session.directory)) ids.add(session.project);

  const verdicts = new Map<string, boolean>();
  // Lying inside is not enough: the home folder holds every project.
  const isHere = (folder: string): boolean => {
    if (!verdicts.has(folder)) {
      verdicts.set(
        folder,
        places.has(folder) || (isInside(root, folder) && findRepository(inputs, folder).root === root),
      );
    }
    return verdicts.get(folder) as boolean;
  };
  return (session) => (session.project === NO_PROJECT ? isHere(session.directory) : ids.has(session.project));
}

function namedProject(catalog: Catalog, name: string, { directory, env }: ClientContext): SessionTest {
  if (name === "all") return () => true;
  if (/^[.~]|\//.test(name)) return projectAt(catalog, resolveUserPath(name, directory, env));
  const named = catalog.projects.filter((project) =>
    [project.id, project.name, basename(project.worktree)].includes(name),
  );
  const ids = new Set(named.map(({ id }) => id));
  const test: SessionTest = (session) =>
    ids.has(session.project) || (session.project === NO_PROJECT && basename(session.directory) === name);
  if (ids.size > 0 || [...catalog.sessions.values()].some(test)) return test;
  throw new UserError(
    `No project is named ${JSON.stringify(name)}. Give its folder's name or path, or "all"; leave it out for the current one.`,
  );
}

export function sessionById({ sessions }: Catalog, id: string): Session {
  const session = sessions.get(id);
  if (session) return session;
  throw new UserError(`There is no session ${JSON.stringify(id)}. Take an id (ses_…) from a list or a search.`);
}

export function isProjectOnly({ session, project, worktree }: Selectors): boolean {
  return !session && !project && !worktree;
}

/** The sessions that pass every selector, or those of the current project when there is none. */
export function selectSessions(catalog: Catalog, selectors: Selectors, context: ClientContext): Session[] {
  const { session, project, worktree } = selectors;
  const tests = isProjectOnly(selectors) ? [projectAt(catalog, context.directory)] : [];
  if (project) tests.push(namedProject(catalog, project, context));
  if (worktree) {
    const folder = resolveUserPath(worktree, context.directory, context.env);
    const real = realPath(folder);
    tests.push(({ directory }) => isInside(folder, directory) || isInside(real, directory));
  }
  const candidates = session ? [sessionById(catalog, session)] : [...catalog.sessions.values()];
  return candidates.filter((candidate) => tests.every((test) => test(candidate)));
}

/** Names what these sessions take from outside the current project: one other project's folder, or `all`. */
export function reachOutside(catalog: Catalog, sessions: Session[], directory: string): string | undefined {
  const isCurrent = projectAt(catalog, directory);
  const worktrees = new Map(catalog.projects.map(({ id, worktree }) => [id, worktree]));
  const folderOf = (session: Session): string =>
    (session.project !== NO_PROJECT && worktrees.get(session.project)) || session.directory;
  const [first, second] = new Set(sessions.filter((session) => !isCurrent(session)).map(folderOf));
  return second === undefined ? first : "all";
}
