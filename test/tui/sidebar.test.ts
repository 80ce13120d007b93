// Usage, notifications and sessions.
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { OPENCODE_HOSTS } from "../harness/host.ts";
import { call } from "../harness/model.ts";
import { held, USER_CONFIG } from "../harness/terminal-rig.ts";
import { CODEX_PATH, COPILOT_PATH, UsageServer } from "./usage-server.ts";
import { useTerminal } from "./use-terminal.ts";

const DATA = "home/.local/share/opencode";
const SOUNDS = "home/.config/opencode/sounds";
const DAY_MS = 86_400_000;

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const server = new UsageServer();
  afterAll(() => server.stop());
  const rig = useTerminal(kind, async ({ sandbox, model }) => {
    sandbox.configureOpenCode(model.url, { permission: { bash: "ask" } });
    const ocbSamples = [200, 3].map((age) => ({ time: Date.now() - age * DAY_MS, used: { Premium: 100 } }));
    sandbox.write({
      [`${DATA}/copilot-usage-history.json`]: { entries: ["of another tool"], ocbSamples },
      [`${SOUNDS}/done.mp3`]: "",
      [`${SOUNDS}/nope-03.aac`]: "",
      "home/ask.wav": "",
      "bin/afplay": `#!/bin/sh\necho "$2 \${3##*/}" >> ${sandbox.root}/played\n`,
      played: "",
    });
    rig.configure({
      usage: { settings: { copilot: { collect: true } } },
      notifications: { settings: { eventFiles: { "permission.asked": "~/ask.wav", "question.asked": "gone.wav" } } },
      sessions: { settings: { recentSessions: 2 } },
    });
    await server.serve(rig);
    rig.options.env = { PATH: `${join(sandbox.root, "bin")}:${sandbox.env.PATH}` };
    model.aside = ({ tools, conversation }) => (tools.length > 0 ? undefined : /Topic \w+/.exec(conversation)?.[0]);
  });
  const played = () => rig.sandbox.read("played").split("\n").filter(Boolean);

  test("usage sends each token to its own provider, and keeps history beside another tool's", async () => {
    await rig.newSession();
    await rig.tui.see(/Premium .* 42%/, /5 hours .* 12%/, /Weekly .* 76%/);
    expect(
      server.requests.map(({ path, headers }) => [path, headers.authorization, headers["chatgpt-account-id"]]).sort(),
    ).toEqual([
      [COPILOT_PATH, "Bearer copilot-token", undefined],
      [CODEX_PATH, "Bearer codex-token", "account-1"],
    ]);

    const history = () => JSON.parse(rig.sandbox.read(`${DATA}/copilot-usage-history.json`));
    await expect.poll(history).toMatchObject({
      entries: ["of another tool"],
      ocbSamples: [{ used: { Premium: 100 } }, { used: { Premium: 42 } }],
    });
    expect(rig.sandbox.exists(`${DATA}/codex-usage-history.json`)).toBe(false);

    await rig.tui.click("Copilot");
    await rig.tui.see("126 of 300", "100% │", "████", "unlimited");
    await rig.tui.dismiss("126 of 300");
  });

  test("one provider's error leaves the other in place, and cannot write escapes", async () => {
    server.replies[COPILOT_PATH] = { status: 401, body: { message: "Bad \x1b]2;hijacked\x07\x1b[2Jlogin" } };
    await rig.tui.command("Usage: refresh");
    await rig.tui.see("HTTP 401: Bad login", /Weekly .* 76%/);
    expect(rig.tui.tmux("display-message", "-p", "#{pane_title}")).not.toContain("hijacked");
  });

  test("a section collapses", async () => {
    await rig.tui.click("▼ Usage");
    await rig.tui.see("▶ Usage");
    expect(rig.tui.shows("Weekly")).toBe(false);
  });

  test("each event plays its file once, at the saved volume, unless muted", async () => {
    await rig.tui.see("question.asked: gone.wav is missing.");
    await expect.poll(played).toEqual(["0.4 done.mp3"]);
    await rig.tui.click(/\+ 40%/);
    await expect.poll(() => JSON.parse(rig.sandbox.read(USER_CONFIG)).plugins.notifications.settings.volume).toBe(50);

    rig.model.script([call("Bash", { command: "true" }), { status: 400, text: "Broken" }]);
    await rig.tui.submit("ask me");
    await expect.poll(played).toContain("0.5 ask.wav");
    await rig.tui.click("Allow once");
    await expect.poll(played).toContain("0.5 nope-03.aac");

    await rig.tui.click("sound on");
    await rig.tui.see("muted");
    rig.model.script(["Quietly done."]);
    await rig.tui.submit("again");
    await rig.tui.see("Quietly done.");
    await rig.idle();
    // A test plays even so, and behind anything that the muted turn could have started.
    await rig.tui.command("Notifications: play a sound");
    await rig.tui.click("ask.wav");
    await expect.poll(played).toEqual(["0.4 done.mp3", "0.5 ask.wav", "0.5 nope-03.aac", "0.5 ask.wav"]);
  });

  test("sessions lists the recent ones, shows which is busy, and opens one", async () => {
    const turn = held("Slow done.");
    await rig.newSession([turn.step], "Topic apples");
    await rig.tui.submit("slow work");
    await rig.tui.see(/● Topic apples +busy/);
    await turn.reached();
    await rig.newSession([], "Topic pears");
    await rig.tui.see("● Topic pears", /○ Topic apples +busy/);
    expect(rig.tui.shows("○ Summary")).toBe(false);
    turn.release();
    await rig.tui.seeNo("busy");
    await rig.tui.click(/(?<=○ )Topic apples/);
    await rig.tui.see("Slow done.", "● Topic apples");
  });

  test("a feature follows its config key", async () => {
    rig.configure({ sessions: { enabled: false } });
    await rig.restart();
    await rig.tui.see("▼ Notifications");
    expect(rig.tui.shows("▼ Sessions")).toBe(false);
  });
});

describe.each(OPENCODE_HOSTS)("desktop notifications on %s", (kind) => {
  const configFile = `home/.config/opencode/${kind === "v1" ? "tui" : "cli"}.json`;
  const rig = useTerminal(kind, ({ sandbox }) => {
    const config = kind === "v1" ? JSON.parse(sandbox.read(configFile)) : {};
    sandbox.write({
      [configFile]: {
        ...config,
        attention: { ...(kind === "v1" && { enabled: true }), notifications: true, sound: false },
      },
    });
    rig.options.env = { OPENTUI_NOTIFICATION_PROTOCOL: "osc9" };
  });

  /** The notifications of a finished turn and, to mark the end, of a failed one. */
  async function notifications() {
    rig.sandbox.write({ output: "" });
    rig.tui.tmux("pipe-pane", `cat >> ${rig.sandbox.root}/output`);
    await rig.newSession(["Second done.", { status: 400, text: "Broken" }]);
    rig.tui.type("\x1b[O");
    await rig.tui.submit("finish");
    await rig.tui.see("Second done.");
    await rig.idle();
    await rig.tui.submit("fail");
    const sent = () =>
      rig.sandbox
        .read("output")
        .split("]9;")
        .slice(1)
        .map((rest) => /Session done|The turn \w+( done)?|Broken|Session error/.exec(rest)?.[0]);
    await expect.poll(() => sent().length).toBeGreaterThan(1);
    return sent();
  }

  test("come from OpenCode's notifier while that is on, and else from ocb", async () => {
    expect((await notifications()).join()).not.toContain("The turn");
    const off =
      kind === "v1"
        ? { plugin_enabled: { "internal:notifications": false } }
        : { plugins: ["-opencode.notifications"] };
    rig.sandbox.write({ [configFile]: { ...JSON.parse(rig.sandbox.read(configFile)), ...off } });
    await rig.restart();
    expect(await notifications()).toEqual(["The turn is done", "The turn failed"]);
  });
});
