// The TUI bundle's import and start, timed inside each real TUI.
import { join } from "node:path";
import { PACKAGE_ROOT, until } from "../harness/index.ts";
import { TerminalRig } from "../harness/terminal-rig.ts";
import type { Recorder } from "./figures.ts";

const stopwatch = (log: string) => `
import { writeFileSync } from "node:fs";
const timed = (method) => async (api) => {
  const start = performance.now();
  const result = await (await import(${JSON.stringify(join(PACKAGE_ROOT, "dist/tui.js"))})).default[method](api);
  writeFileSync(${JSON.stringify(log)}, String(performance.now() - start));
  return result;
};
export default { id: "stopwatch", tui: timed("tui"), setup: timed("setup") };`;

export async function measureTuiLoad(record: Recorder, rounds: number) {
  for (const kind of ["v1", "v2"] as const) {
    const rig = new TerminalRig(kind);
    try {
      await rig.start(({ sandbox, model }) => {
        const plugin = [join(sandbox.root, "stopwatch")];
        const exports = { "./server": "./server.js", "./tui": "./tui.js" };
        sandbox.write({
          "stopwatch/package.json": { name: "stopwatch", type: "module", exports },
          "stopwatch/server.js": 'export default { id: "stopwatch", server: async () => ({}), setup() {} };',
          "stopwatch/tui.js": stopwatch(join(sandbox.root, "load.log")),
          ...(kind === "v1" && { "home/.config/opencode/tui.json": { plugin } }),
        });
        sandbox.configureOpenCode(model.url, { plugin });
      });
      // The first start warms the host's own caches and is not counted.
      for (let round = 0; round < rounds; round++) {
        await rig.tui.stop();
        rig.sandbox.write({ "load.log": "" });
        rig.tui = await rig.openWindow();
        const time = await until(() => rig.sandbox.read("load.log"));
        record(`TUI bundle: import and start, ms: ${kind === "v1" ? "1.x" : "2.x"}`, Number(time));
      }
    } finally {
      await rig.stop();
    }
  }
}
