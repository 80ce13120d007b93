import { afterAll, beforeAll } from "vitest";
import type { OpenCodeKind } from "../harness/host.ts";
import { TerminalRig } from "../harness/terminal-rig.ts";

/** One running TUI for the enclosing `describe`. */
export function useTerminal(kind: OpenCodeKind, prepare?: (rig: TerminalRig) => unknown) {
  const rig = new TerminalRig(kind);
  beforeAll(() => rig.start(prepare));
  afterAll(() => rig.stop());
  return rig;
}
