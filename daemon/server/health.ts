import { build } from "../../protocol/build.ts";
import { socketPath } from "../../protocol/paths.ts";
import type { Health } from "../../protocol/status.ts";
import { allWatchers } from "./watchers.ts";

type Start = Pick<Health, "startedBy" | "httpPort">;

let start: Start = {};

export function describeDaemon(described: Start): void {
  start = described;
}

export function serveHealth(): Health {
  return {
    status: "ok",
    pid: process.pid,
    socket: socketPath(process.env),
    version: build.version,
    build: build.time,
    uptimeSeconds: Math.round(process.uptime()),
    memoryBytes: process.memoryUsage.rss(),
    clients: allWatchers().length,
    ...start,
  };
}
