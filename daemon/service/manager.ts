// What ocb needs from a service manager. `systemd.ts` and `launchd.ts` provide it.
import type { Environment } from "../../protocol/paths.ts";

export interface Service {
  /** The program's absolute path, then its arguments. */
  command: string[];
  env: Record<string, string>;
}

export type CommandLine = [program: string, ...args: string[]];

export interface ServiceManager {
  unitPath(env: Environment): string;
  render(service: Service): string;
  /** Whether the unit's text has this argument and this variable. */
  mentions(unit: string, argument: string, variable: [name: string, value: string]): boolean;
  /** Makes the manager read the unit, run it now and at each login. */
  load(unitPath: string): CommandLine[];
  /** Stops the service and keeps it from starting again. */
  unload: CommandLine;
  /** Does nothing to a service that is running. */
  start: CommandLine;
  /** The exit code after which the manager does not start the daemon again. */
  giveUpCode: number;
}
