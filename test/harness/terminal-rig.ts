// A sandbox, a scripted model and a TUI with ocb's bundle in it.
import type { OpenCodeKind } from "./host.ts";
import { type Reply, ScriptedModel, type Step } from "./model.ts";
import { translateUse } from "./opencode-host.ts";
import { PACKAGE_ROOT, Sandbox } from "./sandbox.ts";
import { Terminal, type TerminalOptions } from "./terminal.ts";
import { until } from "./until.ts";

export const USER_CONFIG = "home/.config/opencode/ocb.jsonc";

/** Several marks, since a toast may cover any one of them. */
const IN_SESSION = /Context|[●○] daemon|\+ queue/;

/** A step that keeps the turn running until `release` is called. */
export function held(reply: string | Reply = "Done.") {
  const gate = { release: () => {}, isReached: false };
  const released = new Promise<void>((resolve) => Object.assign(gate, { release: resolve }));
  const step = async () => {
    gate.isReached = true;
    await released;
    return reply;
  };
  return { step, release: () => gate.release(), reached: () => until(() => gate.isReached) };
}

export class TerminalRig {
  sandbox!: Sandbox;
  model!: ScriptedModel;
  tui!: Terminal;
  options: TerminalOptions = {};
  private readonly terminals: Terminal[] = [];
  private sessionCount = 0;

  constructor(readonly kind: OpenCodeKind) {}

  /** `prepare` runs before the TUI starts. */
  async start(prepare?: (rig: TerminalRig) => unknown) {
    this.sandbox = new Sandbox();
    this.model = await ScriptedModel.start();
    this.model.translate = (use) => translateUse(this.kind, use);
    this.sandbox.configureOpenCode(this.model.url);
    // 2.x finds the TUI's entry through opencode.json.
    if (this.kind === "v1") this.sandbox.write({ "home/.config/opencode/tui.json": { plugin: [PACKAGE_ROOT] } });
    await prepare?.(this);
    this.tui = await this.openWindow();
    return this;
  }

  /** At the home screen, or with `args` wherever they lead. */
  async openWindow(args: string[] = []) {
    const terminal = new Terminal(this.kind, this.sandbox, {
      ...this.options,
      args: [...(this.options.args ?? []), ...args],
    });
    this.terminals.push(terminal);
    await terminal.see(args.length > 0 ? "● daemon" : /Build.* m /);
    return terminal;
  }

  /** Ends the TUI as a crash would, and opens the last session in a new one. */
  async restart() {
    await this.tui.stop("SIGKILL");
    // A host that is killed while it holds a lock would keep the next one waiting for a minute.
    this.sandbox.remove("home/.local/state/opencode/locks");
    this.tui = await this.openWindow(["--continue"]);
  }

  configure(plugins: object) {
    this.sandbox.write({ [USER_CONFIG]: { plugins } });
  }

  /** Starts a session with one finished turn, and then the script. */
  async newSession(script: Step[] = [], prompt = `Session ${++this.sessionCount}`, reply = `Reply to ${prompt}.`) {
    if (this.tui.shows(IN_SESSION)) {
      await this.tui.command("New session");
      await this.tui.seeNo(IN_SESSION);
    }
    this.model.script([reply]);
    await this.tui.submit(prompt);
    await this.tui.see(reply, "● daemon");
    await this.idle();
    this.model.script(script);
  }

  /** Types a draft and queues it. `badge` is what the queue then shows. */
  async enqueue(text: string, badge: string) {
    await this.tui.write(text);
    await this.tui.click("+ queue");
    await this.tui.see(badge);
    await this.tui.seeNo(new RegExp(`┃ +${text}`));
  }

  /** Adds a paste of three lines and a mention of the project's `notes.txt` to the draft. */
  async attachPasteAndNotes() {
    this.tui.paste("line one\nline two\nline three");
    await this.tui.see("[Pasted ~3 lines]");
    this.tui.type("@notes");
    await this.tui.click("notes.txt");
    await this.tui.see("@notes.txt");
  }

  async interrupt() {
    this.tui.press("Escape");
    await this.tui.see("again to interrupt");
    this.tui.press("Escape");
  }

  idle() {
    return this.tui.seeNo(/esc (again to )?interrupt/);
  }

  /** The last thing that the user said, in each request so far. */
  prompts() {
    return this.model.requests.map(({ body }) => {
      const { content } = body.messages.findLast(({ role }: any) => role === "user");
      return typeof content === "string" ? content : content.map(({ text }: any) => text).join("\n");
    }) as string[];
  }

  async stop() {
    for (const terminal of this.terminals) await terminal.stop();
    this.model?.stop();
    await this.sandbox?.dispose();
  }
}
