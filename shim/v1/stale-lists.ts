// 1.x goes on answering while it disposes of a project. A list that it builds then knows no plugin, and it is kept
// for the next instance. No route reloads without that gap, so ocb looks at the lists afterwards and reloads again.
import { setTimeout as sleep } from "node:timers/promises";
import { RELOAD_COMMAND } from "../../protocol/host-names.ts";
import type { Bridge } from "../core/bridge.ts";
import type { Port } from "./port.ts";

const MAX_RETRIES = 6;
/** It doubles, so that a client which keeps asking may have stopped. */
const FIRST_PAUSE_MS = 100;

/** Has an entry for each directory that has had an instance in this process. */
const retries = new Map<string, number>();

async function hasStaleList({ context }: Bridge, { api, injected }: Port): Promise<boolean> {
  const names = (items: { name: string }[] = []): string[] => items.map(({ name }) => name);
  const expected = {
    "/command": [RELOAD_COMMAND],
    // An entry of the user's may switch an agent off.
    "/agent": names(injected?.agents).filter((name) => !context.taken?.agents.includes(name)),
    "/skill": names(injected?.skills),
    "/mcp": names(injected?.servers),
  };
  for (const [path, ours] of Object.entries(expected).filter(([, { length }]) => length > 0)) {
    const list = await api<{ name: string }[] | object>("GET", path);
    if (!(Array.isArray(list) ? names(list) : Object.keys(list)).some((name) => ours.includes(name))) return true;
  }
  return false;
}

/** Call once an instance has its config, and do not wait for it there. */
export async function mendStaleLists(bridge: Bridge, port: Port): Promise<void> {
  const { directory } = bridge.context;
  const tried = retries.get(directory);
  retries.set(directory, 0);
  if (tried === undefined || !(await hasStaleList(bridge, port))) return;
  if (tried >= MAX_RETRIES)
    return bridge.sayOnce("warning", "OpenCode has reloaded without your Claude plugins. Restart it.");
  retries.set(directory, tried + 1);
  await sleep(FIRST_PAUSE_MS * 2 ** tried);
  await port.reload();
}
