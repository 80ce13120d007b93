// The daemon's door: one gate for every request, then the route table.
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";
import { z } from "zod";
import { BUILD_HEADER, build, STATUS_STEPPING_DOWN } from "../../protocol/build.ts";
import { type RouteName, routes } from "../../protocol/routes.ts";
import { messageOf, UserError } from "../errors.ts";
import { MAX_REQUEST_BYTES } from "../limits.ts";
import { log } from "../log.ts";
import { type Handler, lineOf, StreamExchange } from "./exchange.ts";
import { handlers } from "./handlers.ts";
import { followProjects } from "./project-routes.ts";
import { addStatusRoutes } from "./status-routes.ts";

/** What the server needs from the process around it. */
export interface Supervisor {
  isSteppingDown(): boolean;
  stepDown(reason: string): void;
  /** Counts as work until it settles: the daemon neither idles out nor stops before then. */
  track(work: Promise<unknown>): void;
}

/** Fastify's own schema compilers are large, and zod does their job here. */
export function createFastify(): FastifyInstance {
  const unused = (): never => {
    throw new Error("Routes declare no fastify schema.");
  };
  const app = fastify({
    bodyLimit: MAX_REQUEST_BYTES,
    // A tool's input may hold any key, and nothing merges it into another object.
    onProtoPoisoning: "ignore",
    onConstructorPoisoning: "ignore",
    schemaController: { compilersFactory: { buildValidator: unused, buildSerializer: unused } },
  });
  app.setErrorHandler((error: { statusCode?: number }, _request, reply) => {
    const status = error instanceof UserError ? 400 : (error.statusCode ?? 500);
    const tooLarge = `The request is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`;
    const body = lineOf({ error: status === 413 ? tooLarge : messageOf(error) });
    return reply.code(status).type("application/json").send(body);
  });
  app.setNotFoundHandler((request, reply) =>
    reply
      .code(404)
      .type("application/json")
      .send(lineOf({ error: `There is no route ${request.method} ${request.url}.` })),
  );
  return app;
}

async function serveRoute(name: RouteName, body: unknown, reply: FastifyReply): Promise<void> {
  const exchange = new StreamExchange(reply.hijack().raw);
  try {
    return await exchange.finish({ reply: await (handlers[name] as Handler<RouteName>)(body as never, exchange) });
  } catch (error) {
    // A stack's frames locate a fault, and unlike its message they cannot hold a user's data.
    const frames = (error as Error).stack?.split("\n").filter((line) => /^\s+at /.test(line));
    if (!(error instanceof UserError)) log.error({ route: name, frames }, "A request failed.");
    return exchange.finish({ error: messageOf(error) });
  }
}

export function createServer(supervisor: Supervisor): FastifyInstance {
  const app = createFastify();
  followProjects();
  addStatusRoutes(app);
  app.post("/rpc/:name", (request: FastifyRequest<{ Params: { name: string } }>, reply) => {
    if (!Object.hasOwn(routes, request.params.name)) return reply.callNotFound();
    const name = request.params.name as RouteName;
    // Looking at a daemon never replaces it, and an answer belongs to work that is still draining.
    const isNewer = Number(request.headers[BUILD_HEADER]) > build.time;
    if (isNewer && name !== "health") supervisor.stepDown("a newer build is installed");
    if (supervisor.isSteppingDown() && name !== "answer") return reply.code(STATUS_STEPPING_DOWN).send();

    const parsed = routes[name].request.safeParse(request.body);
    if (!parsed.success) throw new UserError(`Bad ${name} request: ${z.prettifyError(parsed.error)}`);
    supervisor.track(serveRoute(name, parsed.data, reply));
  });
  return app;
}
