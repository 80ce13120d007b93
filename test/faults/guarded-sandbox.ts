import { onTestFinished } from "vitest";
import { Sandbox } from "../harness/sandbox.ts";
import { addPlugins, GUARD, releaseGuard } from "./rig.ts";

/** A sandbox for one test, with the guard plugin and no daemon yet. `envFor` gets the sandbox's root. */
export function guardedSandbox(envFor: (root: string) => Record<string, string> = () => ({})) {
  const sandbox = new Sandbox();
  Object.assign(sandbox.env, envFor(sandbox.root));
  addPlugins(sandbox, { guard: GUARD });
  onTestFinished(() => {
    releaseGuard(sandbox);
    return sandbox.dispose();
  }, 60_000);
  return sandbox;
}
