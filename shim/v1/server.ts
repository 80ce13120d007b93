// The adapter for OpenCode 1.x.
import type { Hooks, PluginInput, PluginOptions } from "@opencode-ai/plugin";
import { Bridge } from "../core/bridge.ts";
import { endAllSessions } from "../core/turns.ts";
import { createApi } from "./api.ts";
import { type Config, inject, takenIn } from "./config.ts";
import { finishRun, finishTurn, type HostEvent, onEvent } from "./events.ts";
import { Port } from "./port.ts";
import { promptHooks } from "./prompts.ts";
import { isRun } from "./run-mode.ts";
import { mendStaleLists } from "./stale-lists.ts";
import { ownTool, toolHooks } from "./tools.ts";

/** By then a TUI that is starting has connected. Calls to the host from inside `config` would deadlock. */
const AFTER_START_MS = 2500;

let isFinishingRun = false;

export async function server(input: PluginInput, options?: PluginOptions): Promise<Hooks> {
  const port = new Port(createApi(input), input.directory);
  const bridge = new Bridge(port, input.directory, options);
  port.finishChild = async (id, text) => finishTurn(bridge, port, await bridge.session(id), text);
  // The host reads this object after `config` has filled it.
  const tool: NonNullable<Hooks["tool"]> = {};
  const afterStart = setTimeout(() => {
    port.releaseNotices();
    port.api<{ version: string }>("GET", "/global/health").then(
      ({ version }) => bridge.checkHostVersion(version),
      () => {},
    );
  }, AFTER_START_MS);

  return {
    ...promptHooks(bridge, port),
    ...toolHooks(bridge, port),
    tool,
    config: async (config) => {
      bridge.context.taken = takenIn(config as Config);
      port.injected = await bridge.load();
      inject(config as Config, port.injected);
      for (const own of port.injected?.tools ?? []) tool[own.name] = ownTool(bridge, own);
      if (isRun) return;
      bridge.watch();
      // The instance may be gone by then.
      mendStaleLists(bridge, port).catch(() => {});
    },
    // A request that somebody else has answered is gone, and an event has nobody to report to.
    event: ({ event }) => onEvent(bridge, port, event as HostEvent).catch(() => {}),
    dispose: async () => {
      clearTimeout(afterStart);
      bridge.close();
      if (port.isReloading || isFinishingRun) return;
      isFinishingRun = isRun;
      if (isRun) await finishRun(bridge, port);
      await endAllSessions(bridge);
    },
  };
}
