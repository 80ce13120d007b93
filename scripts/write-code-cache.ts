// Part of the build. Loads the example plugin in a throwaway home, then saves the code that V8 compiled for it.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadPrograms } from "../daemon/cli/launcher.ts";

const home = mkdtempSync(join(tmpdir(), "ocb-build-"));
try {
  const plugin = join(home, "plugin");
  cpSync("examples/hello", plugin, { recursive: true });
  // What most sets of plugins have, and the example lacks.
  writeFileSync(
    join(plugin, "agents/lists.md"),
    "---\ndescription: >\n  Folded\ntools: [Read]\nskills:\n  - 'one'\n---\n",
  );
  writeFileSync(
    join(plugin, ".mcp.json"),
    '{"local": {"command": "x"}, "remote": {"type": "http", "url": "http://x"}}',
  );
  const { programs, script } = loadPrograms();
  const env = { HOME: home, OCB_CLAUDE_MANAGED_DIR: home, CLAUDE_CODE_PLUGIN_DIRS: plugin };
  await programs.rehearse({ host: "v1", directory: home, env });
  writeFileSync(String(process.argv[2]), script.createCachedData());
} finally {
  rmSync(home, { recursive: true });
}
