import { afterAll, beforeAll } from "vitest";
import { ClaudeHost } from "./claude-host.ts";
import type { HostKind } from "./host.ts";
import { ScriptedModel } from "./model.ts";
import { Sandbox } from "./sandbox.ts";
import { V1Host } from "./v1-host.ts";
import { V2Host } from "./v2-host.ts";

export * from "./host.ts";
export * from "./model.ts";
export * from "./sandbox.ts";
export * from "./until.ts";

type HostOf<Kind extends HostKind> = { claude: ClaudeHost; v1: V1Host; v2: V2Host }[Kind];

export function createHost<Kind extends HostKind>(kind: Kind, sandbox: Sandbox, model: ScriptedModel) {
  return new { claude: ClaudeHost, v1: V1Host, v2: V2Host }[kind](sandbox, model) as HostOf<Kind>;
}

export interface Rig<Kind extends HostKind = HostKind> {
  sandbox: Sandbox;
  model: ScriptedModel;
  host: HostOf<Kind>;
}

/** One sandbox, model and running host for the enclosing `describe`. `prepare` runs before the host starts. */
export function useHost<Kind extends HostKind>(kind: Kind, prepare?: (rig: Rig<Kind>) => unknown) {
  const rig = {} as Rig<Kind>;
  beforeAll(async () => {
    rig.sandbox = new Sandbox();
    rig.model = await ScriptedModel.start();
    rig.host = createHost(kind, rig.sandbox, rig.model);
    rig.sandbox.configureOpenCode(rig.model.url);
    await prepare?.(rig);
    if (!(rig.host instanceof ClaudeHost)) await rig.host.start();
  });
  afterAll(async () => {
    await rig.host?.stop();
    rig.model?.stop();
    await rig.sandbox?.dispose();
  });
  return rig;
}
