// The daemon's door: one gate for every request, then the route table.

import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { BUILD_HEADER, build, STATUS_STEPPING_DOWN } from "../../protocol/build.ts";
import { type RouteName, routes } from "../../protocol/routes.ts";
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";
import { log, traceOf } from "../log.ts";
import { isDamage } from "../state/sqlite.ts";
import { closeStateFiles } from "../state/state-file.ts";
import { createApp } from "./app.ts";
import { type Handler, StreamExchange } from "./exchange.ts";
import { handlers } from "./handlers.ts";
import { followProjects } from "./project-routes.ts";
import { addStatusRoutes, anyProject } from "./status-routes.ts";

/** What the server needs from the process around it. */
export interface Supervisor {
  isSteppingDown(): boolean;
  stepDown(reason: string): void;
  /** Counts as work until it settles: the daemon neither idles out nor stops before then. */
  track(work: Promise<unknown>): void;
}

async function serveRoute(name: RouteName, body: unknown, reply: FastifyReply): Promise<void> {
  const exchange = new StreamExchange(reply.hijack().raw);
  try {
    return await exchange.finish({ reply: await (handlers[name] as Handler<RouteName>)(body as never, exchange) });
  } catch (error) {
    if (!(error instanceof UserError)) log.error({ route: name, ...traceOf(error) }, "A request failed.");
    if (isDamage(error)) closeStateFiles();
    return exchange.finish({ error: messageOf(error) });
  }
}

export function createServer(supervisor: Supervisor): FastifyInstance {
  const app = createApp();
  followProjects();
  addStatusRoutes(app, anyProject);
  app.post("/rpc/:name", (request: FastifyRequest<{ Params: { name: string } }>, reply) => {
    if (!Object.hasOwn(routes, request.params.name)) return reply.callNotFound();
    const name = request.params.name as RouteName;
    // Looking at a daemon never replaces it, and an answer belongs to work that is still draining.
    const isNewer = Number(request.headers[BUILD_HEADER]) > build.time;
    if (isNewer && name !== "health" && name !== "answer") supervisor.stepDown("a newer build is installed");
    if (supervisor.isSteppingDown() && name !== "answer") return reply.code(STATUS_STEPPING_DOWN).send();

    const parsed = routes[name].request.safeParse(request.body);
    if (!parsed.success) throw new UserError(`Bad ${name} request: ${z.prettifyError(parsed.error)}`);
    supervisor.track(serveRoute(name, parsed.data, reply));
  });
  return app;
}
