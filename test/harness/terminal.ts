// A real OpenCode TUI in a tmux server of its own: keys and clicks in, screen out.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { OpenCodeKind } from "./host.ts";
import { BINARIES, type Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export type Pattern = string | RegExp;

export interface TerminalOptions {
  args?: string[];
  env?: Record<string, string>;
  columns?: number;
  rows?: number;
}

let terminalCount = 0;

const indexIn = (text: string, pattern: Pattern) =>
  typeof pattern === "string" ? text.indexOf(pattern) : text.search(pattern);

/** Each look at the screen starts a process. */
const watch = (check: () => unknown, describe?: () => string) => until(check, { pauseMs: 40, describe });

export class Terminal {
  private readonly socket: string;
  readonly pid: number;

  constructor(
    readonly kind: OpenCodeKind,
    private readonly sandbox: Sandbox,
    { args = [], env = {}, columns = 150, rows = 56 }: TerminalOptions = {},
  ) {
    this.socket = join(sandbox.root, `tmux-${++terminalCount}`);
    const variables = Object.entries({ COLORTERM: "truecolor", ...env }).map(([name, value]) => `${name}=${value}`);
    const program = [
      "env",
      ...variables,
      BINARIES[kind],
      ...(kind === "v2" && !args.includes("--server") ? ["--standalone"] : []),
      ...args,
    ];
    // Without the redirect, a sound system's complaints land on the screen.
    const command = ["sh", "-c", 'exec "$@" 2>>"$0"', join(sandbox.root, "tui-errors.log"), ...program];
    const size = ["-x", String(columns), "-y", String(rows)];
    this.pid = Number(
      this.tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, "-c", sandbox.project, ...command),
    );
  }

  tmux(...args: string[]) {
    const options = { env: this.sandbox.env, encoding: "utf8", stdio: "pipe" } as const;
    return execFileSync("tmux", ["-u", "-S", this.socket, "-f", "/dev/null", ...args], options);
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  shows(pattern: Pattern) {
    return indexIn(this.screen(), pattern) >= 0;
  }

  async see(...patterns: Pattern[]) {
    const missing = () => patterns.filter((pattern) => !this.shows(pattern));
    await watch(
      () => missing().length === 0,
      () => `${missing().join(" and ")} on this screen:\n${this.screen()}`,
    );
  }

  async seeNo(pattern: Pattern) {
    await watch(
      () => !this.shows(pattern),
      () => `${pattern} to leave this screen:\n${this.screen()}`,
    );
  }

  /** Sends text, or escape sequences, as they are. */
  type(text: string) {
    this.tmux("send-keys", "-l", "--", text);
  }

  /** Keys by tmux's names: `Enter`, `C-p`. */
  press(...keys: string[]) {
    this.tmux("send-keys", ...keys);
  }

  paste(text: string) {
    this.tmux("set-buffer", "--", text);
    this.tmux("paste-buffer", "-p", "-r");
  }

  /** Types, and waits until the screen has it once more than before. */
  async write(text: string) {
    const times = () => this.screen().split(text.trim()).length;
    const before = times();
    this.type(text);
    await watch(
      () => times() > before,
      () => `"${text}" to be typed on this screen:\n${this.screen()}`,
    );
  }

  async submit(text: string) {
    await this.write(text);
    this.press("Enter");
  }

  /** The 1-based cell of the lowest match, once it has stopped moving. */
  async locate(pattern: Pattern) {
    const find = () => {
      const lines = this.screen().split("\n");
      const row = lines.findLastIndex((line) => indexIn(line, pattern) >= 0);
      return row < 0 ? "" : `${indexIn(lines[row]!, pattern) + 1};${row + 1}`;
    };
    const sightings: string[] = [];
    const isAtRest = () => sightings.unshift(find()) > 2 && sightings[0] && new Set(sightings.slice(0, 3)).size === 1;
    await watch(isAtRest, () => `${pattern} on this screen:\n${this.screen()}`);
    return sightings[0]!;
  }

  async click(pattern: Pattern) {
    const cell = await this.locate(pattern);
    this.type(`\x1b[<0;${cell}M\x1b[<0;${cell}m`);
  }

  /** Runs a command from the palette. */
  async command(title: string) {
    this.press("C-p");
    await this.see(/Commands +esc/);
    this.type(title);
    // In the search field, and at the top of the list, where 1.x puts a category's name first.
    await this.see(
      new RegExp(`Commands +esc.*\\n.*\\n.* ${title}.*\\n.*\\n(.* (ocb|Session|Agent)(  .*)?\\n)?.* ${title}(  |\\n)`),
    );
    this.press("Enter");
    await this.seeNo(/Commands +esc/);
  }

  /** Closes the dialog that shows this. */
  async dismiss(pattern: Pattern) {
    this.press("Escape");
    await this.seeNo(pattern);
  }

  /** By default as a closing terminal would, so that the host has ended its own server by the time it is gone. */
  async stop(signal: NodeJS.Signals = "SIGHUP") {
    const isRunning = () => {
      try {
        return this.tmux("list-panes") !== "";
      } catch {
        return false;
      }
    };
    if (!isRunning()) return;
    process.kill(this.pid, signal);
    await watch(() => !isRunning());
  }
}
