// The daemon fails while a user queues drafts in a real TUI.
import { describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { held } from "../harness/terminal-rig.ts";
import { useTerminal } from "../tui/use-terminal.ts";
import { daemonPid } from "./rig.ts";

// Side by side, because most of the time goes to waiting for a daemon that hangs.
describe.concurrent.each(OPENCODE_HOSTS)("in the TUI of %s", (kind) => {
  const rig = useTerminal(kind);
  const strike = async (signal: string) => process.kill(await daemonPid(rig.sandbox), signal);

  test("every draft is sent once, though the daemon is killed and stopped around it", async () => {
    const turn = held("Long one done.");
    await rig.newSession([turn.step, "First done.", "Second done.", "Third done."]);
    await rig.tui.submit("long task");
    await turn.reached();
    await rig.enqueue("first draft", "1 queued");
    await strike("SIGKILL");
    await rig.enqueue("second draft", "2 queued");
    await strike("SIGSTOP");
    await rig.enqueue("third draft", "3 queued");
    await strike("SIGKILL");
    turn.release();
    await rig.tui.see("Third done.");
    await rig.tui.seeNo("queued");
    expect(rig.prompts()).toEqual(["long task", "first draft", "second draft", "third draft"]);
  });
});
