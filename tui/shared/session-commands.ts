import type { FeatureContext } from "../feature.ts";
import type { Command } from "../host/host.ts";

interface SessionCommand extends Omit<Command, "run"> {
  run(session: string): unknown;
}

/** Commands that act on the session on screen, and are listed only while there is one. */
export function addSessionCommands({ host, addCommands }: FeatureContext, commands: SessionCommand[]): void {
  addCommands(
    commands.map(({ run, isEnabled, ...command }) => ({
      ...command,
      isEnabled: () => host.session() !== undefined && (isEnabled?.() ?? true),
      run: () => run(host.session() ?? ""),
    })),
  );
}
