// The read-only routes for people and other programs.
import { isAbsolute, resolve } from "node:path";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { ClientContext } from "../../protocol/context.ts";
import { UserError } from "../errors.ts";
import { Inputs } from "../files/inputs.ts";
import { openProjects } from "../index/open-projects.ts";
import { projectStatus } from "../index/status.ts";
import { serveHealth } from "./health.ts";
import { allWatchers } from "./watchers.ts";

/** A plain GET brings no environment, so it needs one to stand in. Throws for a directory that is not served. */
type ContextFinder = (directory: string) => ClientContext;

/** Connected clients first, then the latest. */
function clientContexts(): ClientContext[] {
  const byUse = openProjects().sort((a, b) => b.usedAt - a.usedAt);
  return [...allWatchers(), ...byUse].map(({ context }) => context).filter(({ env }) => env !== process.env);
}

function clientContextIn(directory: string): ClientContext | undefined {
  const found = clientContexts().find((context) => context.directory === directory);
  return found && { directory, env: found.env, options: found.options };
}

export const anyProject: ContextFinder = (directory) => {
  if (new Inputs().kind(directory) !== "directory") throw new UserError(`${directory} is no folder.`);
  return clientContextIn(directory) ?? { directory, env: process.env };
};

/** Never looks at the disk for another directory, so the answer does not tell whether it exists. */
export const openProjectOnly: ContextFinder = (directory) => {
  const context = clientContextIn(directory);
  if (!context) throw Object.assign(new Error("No client has that directory open."), { statusCode: 404 });
  return context;
};

function directoryOf(request: FastifyRequest): string | undefined {
  const { directory } = request.query as { directory?: unknown };
  if (directory === undefined) return undefined;
  if (typeof directory === "string" && isAbsolute(directory)) return resolve(directory);
  throw new UserError("Give ?directory= with an absolute path.");
}

export function addStatusRoutes(app: FastifyInstance, contextFor: ContextFinder): void {
  app.get("/health", serveHealth);
  app.get("/plugins", async (request, reply) => {
    const directory = directoryOf(request);
    const status = directory === undefined ? undefined : await projectStatus(contextFor(directory));
    const projects = [...new Set(clientContexts().map((context) => context.directory))].sort();
    if (!request.headers.accept?.includes("text/html")) return status ?? { projects };
    const { PAGE_HEADERS, renderPage } = await import("./status-page.ts");
    return reply.headers(PAGE_HEADERS).send(renderPage(serveHealth(), projects, status));
  });
}
