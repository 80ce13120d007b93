// What the socket and the HTTP port share: the limits on a request, and the form of an error.

import { type FastifyInstance, fastify } from "fastify";
import { REQUEST_TOO_LARGE } from "../../protocol/build.ts";
import { messageOf } from "../../protocol/text.ts";
import { UserError } from "../errors.ts";
import { nestsDeeper } from "../files/json-depth.ts";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH } from "../limits.ts";
import { lineOf } from "./exchange.ts";

/** Allows `__proto__` as a key: a tool's input may hold any, and nothing merges it into another object. */
function parseBody(text: string): unknown {
  if (nestsDeeper(text, MAX_REQUEST_DEPTH))
    throw new UserError(`The request nests deeper than ${MAX_REQUEST_DEPTH} levels.`);
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new UserError("The request is not valid JSON.");
  }
}

/** Fastify's own schema compilers are large, and zod does their job here. */
export function createApp(): FastifyInstance {
  const unused = (): never => {
    throw new Error("Routes declare no fastify schema.");
  };
  const app = fastify({
    bodyLimit: MAX_REQUEST_BYTES,
    schemaController: { compilersFactory: { buildValidator: unused, buildSerializer: unused } },
  });
  app.addContentTypeParser("application/json", { parseAs: "string" }, async (_: unknown, body: string) =>
    parseBody(body),
  );
  app.setErrorHandler((error: { statusCode?: number }, _request, reply) => {
    const status = error instanceof UserError ? 400 : (error.statusCode ?? 500);
    const body = lineOf({ error: status === 413 ? REQUEST_TOO_LARGE : messageOf(error) });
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
