// The status routes on a loopback port. Any local user or web page can connect here, so nothing here has an effect.
import type { AddressInfo } from "node:net";
import type { FastifyRequest } from "fastify";
import { UserError } from "../errors.ts";
import { createApp } from "./app.ts";
import { addStatusRoutes, openProjectOnly } from "./status-routes.ts";

const HEADERS = {
  "cache-control": "no-store",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** A foreign Host is a page that has pointed its own name at this machine. */
function isOwn({ headers: { host = "", origin }, socket }: FastifyRequest): boolean {
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return own.includes(host.toLowerCase()) && (origin === undefined || origin === `http://${host}`);
}

export async function listenOnPort(port: number): Promise<{ port: number; close(): void }> {
  const app = createApp();
  // Before any body is read.
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    if (!isOwn(request)) return reply.code(403).send({ error: "The Host or Origin is not this port's own." });
    if (!["GET", "HEAD"].includes(request.method)) return reply.code(405).send({ error: "This port only reads." });
  });
  app.get("/", (_request, reply) => reply.redirect("/plugins"));
  addStatusRoutes(app, openProjectOnly);
  await app.listen({ host: "127.0.0.1", port }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UserError(`Port ${port} cannot be opened (${code}). Give --http-port another.`);
  });
  return { port: (app.server.address() as AddressInfo).port, close: () => app.server.close().closeAllConnections() };
}
