// The read-only routes for people and other programs.
import { statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { FastifyInstance } from "fastify";
import type { ClientContext } from "../../protocol/context.ts";
import { UserError } from "../errors.ts";
import { openProjects } from "../index/open-projects.ts";
import { projectStatus } from "../index/status.ts";
import { serveHealth } from "./health.ts";

/** A plain GET brings no environment, so that of the directory's latest client stands in, or else the daemon's own. */
function contextFor(given: unknown): ClientContext {
  if (typeof given !== "string" || !isAbsolute(given)) throw new UserError("Give ?directory= with an absolute path.");
  const directory = resolve(given);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`${directory} is no folder.`);
  const clients = openProjects().filter(({ context }) => context.directory === directory);
  const latest = clients.sort((a, b) => b.usedAt - a.usedAt).find(({ context }) => context.host)?.context;
  return { directory, env: latest?.env ?? process.env, options: latest?.options };
}

export function addStatusRoutes(app: FastifyInstance): void {
  app.get("/health", serveHealth);
  app.get<{ Querystring: { directory?: unknown } }>("/plugins", ({ query }) =>
    projectStatus(contextFor(query.directory)),
  );
}
