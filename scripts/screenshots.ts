// Regenerates docs/images from the real TUI: node scripts/run-ts.mjs scripts/screenshots.ts [v1|v2] [FOLDER]
import { join, resolve } from "node:path";
import type { OpenCodeKind } from "../test/harness/host.ts";
import { PACKAGE_ROOT, writeFiles } from "../test/harness/sandbox.ts";
import { toSvg } from "../test/harness/terminal-picture.ts";
import { held, TerminalRig } from "../test/harness/terminal-rig.ts";
import { UsageServer } from "../test/tui/usage-server.ts";

const [kind = "v1", folder = join(PACKAGE_ROOT, "docs/images")] = process.argv.slice(2);
const [COLUMNS, ROWS, SIDEBAR_COLUMNS] = [148, 48, 42];
const DAY_MS = 86_400_000;

const rig = new TerminalRig(kind as OpenCodeKind);
const usage = new UsageServer();

const AUDIT = {
  status: "continue",
  confidence: 0.92,
  reason: "Two upload tests still fail.",
  nextPrompt: "Fix the two failing tests in upload.test.ts.",
  evidence: ["The last run reports 14 passed, 2 failed."],
};

const PLUGINS = {
  review: {
    ".claude-plugin/plugin.json": {
      name: "review",
      version: "2.1.0",
      description: "Reviews changes before they ship.",
    },
    "commands/diff.md": "---\ndescription: Review the current diff\n---\nReview the diff.",
    "agents/critic.md": "---\nname: critic\ndescription: Looks for bugs\n---\nFind bugs.",
    "skills/style/SKILL.md": "---\nname: style\ndescription: The house style\n---\nKeep it short.",
  },
  safety: {
    "hooks/hooks.json": {
      hooks: {
        PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command: "true" }] }],
      },
    },
  },
};

async function prepare({ sandbox, model }: TerminalRig) {
  rig.options = { columns: COLUMNS, rows: ROWS };
  const settings = { model: "mock/other" };
  rig.configure({
    usage: { settings: { copilot: { collect: true } } },
    enchanter: { settings },
    autopilot: { settings: { ...settings, cooldownMs: 0 } },
  });
  const ocbSamples = Array.from({ length: 33 }, (_, day) => ({
    time: Date.now() - (33 - day) * DAY_MS,
    used: { Premium: day < 20 ? 35 + day * 3 : (day - 19) * 3 },
  }));
  sandbox.write({
    "home/.local/share/opencode/copilot-usage-history.json": { ocbSamples },
    "project/upload.ts": "export {};\n",
  });
  await sandbox.install(PLUGINS);
  await usage.serve(rig);
  model.aside = ({ model: id, tools, conversation }) => {
    if (id !== "other") return tools.length > 0 ? undefined : /(Explain|Add) [\w ]+/.exec(conversation)?.[0];
    return conversation.includes("<draft>")
      ? "Make the upload retry faster, and say which delay you changed."
      : JSON.stringify(AUDIT);
  };
}

async function save(name: string, pattern: string | RegExp, regionAround: (column: number, row: number) => object) {
  const [column = 0, row = 0] = (await rig.tui.locate(pattern)).split(";").map(Number);
  const picture = toSvg(rig.tui.tmux("capture-pane", "-p", "-e", "-N"), regionAround(column - 1, row - 1));
  writeFiles(resolve(folder), { [`${name}.svg`]: picture });
}

/** From a dialog's title down to its last line, which `last` is on. */
async function saveDialog(name: string, title: string, last: string) {
  const bottom = Number((await rig.tui.locate(last)).split(";")[1]) + 1;
  const margin = (column: number) => column - 3;
  await save(name, new RegExp(`${title}.* esc`), (column, row) => ({
    left: margin(column),
    right: COLUMNS - margin(column),
    top: row - 1,
    bottom,
  }));
}

async function tour() {
  await rig.newSession([], "Explain the upload module", "It streams each file to storage in chunks.");
  const turn = held();
  await rig.newSession(
    ["The retry is in. 14 tests pass, 2 fail.", turn.step],
    "Add a retry to uploads",
    "I would retry three times, with a growing delay.",
  );
  const { tui } = rig;

  await tui.write("make it faster");
  await tui.click("✦");
  await tui.see("undo");
  await save("prompt", "undo", () => ({ top: ROWS - 8, right: COLUMNS - SIDEBAR_COLUMNS }));
  tui.press("C-c");

  await tui.click("set a goal");
  await tui.see("Ask policy");
  await tui.submit("Uploads retry, and all tests pass");
  await saveDialog("goal-policy", "Start with", "reject questions");
  tui.press("Enter");
  await turn.reached();

  await rig.enqueue("Update the changelog", "1 queued");
  tui.type("Document the options of @upload");
  await tui.click(/(?<!@)upload\.ts/);
  await tui.see("@upload.ts");
  await tui.click("+ queue");
  await tui.see("2 queued");
  await save("overview", "2 queued", () => ({}));

  for (const [name, command, title, last] of [
    ["queue", "Queue: show", "Queue: 2", "Clear"],
    ["goal-log", "Goal: audit log", "Goal audit log", "Close"],
    ["usage", "Usage: Copilot details", "Copilot usage", "Refresh"],
    ["plugins", "Plugins: open the ocb panel", "Plugins", "safety@acme"],
  ] as const) {
    await tui.command(command);
    await saveDialog(name, title, last);
    await tui.dismiss(new RegExp(`${title}.* esc`));
  }
  await tui.command("Plugins: open the ocb panel");
  await tui.click("review@acme");
  await saveDialog("plugin", "review@acme", "Back");
}

try {
  await rig.start(prepare);
  await tour();
} finally {
  await rig.stop();
  usage.stop();
}
