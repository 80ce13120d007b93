import { join } from "node:path";
import { xdgHome } from "../../protocol/paths.ts";
import { DRAIN_MS } from "../lifecycle/control.ts";
import type { CommandLine, Service, ServiceManager } from "./manager.ts";

const UNIT = "ocb.service";
const EX_CONFIG = 78;

const systemctl = (...args: string[]): CommandLine => ["systemctl", "--user", ...args];

/** `%` starts a specifier even inside quotes. */
function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

function render({ command, env }: Service): string {
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`);
  return `# Written by \`ocb-daemon service install\`, which overwrites it.
[Unit]
Description=ocb, which runs Claude Code plugins for OpenCode
StartLimitIntervalSec=60
StartLimitBurst=10

[Service]
# The colon keeps a $ in a path from being read as a variable.
ExecStart=:${command.map(quote).join(" ")}
${variables.join("\n")}
Restart=on-failure
RestartSec=1
RestartPreventExitStatus=${EX_CONFIG}
# SIGTERM goes to the daemon alone, which lets its running hooks finish.
KillMode=mixed
TimeoutStopSec=${DRAIN_MS / 1000 + 5}
# One hook that runs out of memory must not end the others.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

export const systemd: ServiceManager = {
  unitPath: (env) => join(xdgHome(env, "CONFIG"), "systemd/user", UNIT),
  render,
  mentions: (unit, argument, variable) => [argument, variable.join("=")].every((text) => unit.includes(quote(text))),
  // By path, because the manager's XDG_CONFIG_HOME may not be this shell's.
  load: (unitPath) => [systemctl("daemon-reload"), systemctl("enable", unitPath), systemctl("restart", UNIT)],
  unload: systemctl("disable", "--now", UNIT),
  start: systemctl("start", "--no-block", UNIT),
  giveUpCode: EX_CONFIG,
};
