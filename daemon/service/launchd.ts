import { join } from "node:path";
import { homeDirectory } from "../../protocol/paths.ts";
import { DRAIN_MS } from "../lifecycle/control.ts";
import { type Markup, markup } from "../server/markup.ts";
import type { Service, ServiceManager } from "./manager.ts";

const LABEL = "local.ocb.daemon";
const DOMAIN = `gui/${process.getuid?.()}`;

const string = (text: string): Markup => markup`<string>${text}</string>`;
const entry = ([name, value]: [string, string]): Markup => markup`<key>${name}</key>${string(value)}`;
const lines = (items: Markup[]): Markup[] => items.map((item) => markup`\n    ${item}`);

/** `Interactive`, because launchd would otherwise throttle the hooks that a user is waiting for. */
function render({ command, env }: Service): string {
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  ${entry(["Label", LABEL])}
  <key>ProgramArguments</key>
  <array>${lines(command.map(string))}
  </array>
  <key>EnvironmentVariables</key>
  <dict>${lines(Object.entries(env).map(entry))}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${DRAIN_MS / 1000 + 5}</integer>
  ${entry(["ProcessType", "Interactive"])}
</dict>
</plist>
`.source;
}

export const launchd: ServiceManager = {
  unitPath: (env) => join(homeDirectory(env), "Library/LaunchAgents", `${LABEL}.plist`),
  render,
  mentions: (unit, argument, variable) =>
    [string(argument), entry(variable)].every(({ source }) => unit.includes(source)),
  load: (unitPath) => [["launchctl", "bootstrap", DOMAIN, unitPath]],
  unload: ["launchctl", "bootout", `${DOMAIN}/${LABEL}`],
  start: ["launchctl", "kickstart", `${DOMAIN}/${LABEL}`],
  // launchd restarts after every other code.
  giveUpCode: 0,
};
