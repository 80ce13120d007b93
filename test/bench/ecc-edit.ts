// An Edit under ecc-universal's real hooks: through ocb, and with the same hooks run one after another.
import { join } from "node:path";
import { matches } from "../../daemon/hooks/matcher.ts";
import { unpacked } from "../harness/npm-package.ts";
import { Sandbox } from "../harness/sandbox.ts";
import { type Recorder, timed } from "./figures.ts";
import { fakeSession } from "./in-daemon.ts";

export async function measureEccEdit(record: Recorder, rounds: number) {
  const root = await unpacked("ecc-universal@2.0.0");
  const sandbox = new Sandbox();
  sandbox.write({
    "home/.config/opencode/ocb.jsonc": { extraPluginDirs: { "ecc@ecc": root }, mcpDisabled: true },
    "project/a.txt": "new\n",
  });
  const file = join(sandbox.project, "a.txt");
  const { hooks } = JSON.parse(sandbox.read(join(root, "hooks/hooks.json")));

  async function inSequence() {
    for (const event of ["PreToolUse", "PostToolUse"]) {
      const tool_input = { file_path: file, old_string: "old", new_string: "new" };
      const input = JSON.stringify({
        session_id: "s",
        cwd: sandbox.project,
        hook_event_name: event,
        tool_name: "Edit",
        tool_input,
      });
      const matching = hooks[event]
        .filter(({ matcher }: any) => matches(matcher ?? "", "Edit"))
        .flatMap((group: any) => group.hooks);
      const env = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PROJECT_DIR: sandbox.project };
      for (const { command } of matching) await sandbox.run("/bin/sh", ["-c", command], { input, env });
    }
  }

  const send = fakeSession(sandbox, "s");
  const call = { id: "c", tool: "edit", input: { filePath: file, oldString: "old", newString: "new" } };
  for (let round = 0; round <= rounds; round++) {
    const closings: Promise<void>[] = [];
    const closing = () => {
      let onClose = () => {};
      closings.push(new Promise((resolve) => (onClose = resolve)));
      return onClose;
    };
    const throughOcb = await timed(async () => {
      await send({ type: "beforeTool", call }, closing());
      await send({ type: "afterTool", call, result: { text: "Done", isError: false } }, closing());
    });
    // The async hooks must not run into the other measurement.
    await Promise.all(closings);
    const sequential = await timed(inSequence);
    if (round === 0) continue;
    record("Edit under ecc-universal's hooks, ms: ocb", throughOcb);
    record("Edit under ecc-universal's hooks, ms: one after another", sequential);
  }
  await sandbox.dispose();
}
