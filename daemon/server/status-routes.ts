// The read-only routes for people and other programs.
import type { FastifyInstance } from "fastify";
import { serveHealth } from "./health.ts";

export function addStatusRoutes(app: FastifyInstance): void {
  app.get("/health", serveHealth);
}
