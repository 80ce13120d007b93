// Part of the build. Loads the example plugin in a throwaway home, then saves the code that V8 compiled for it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { loadPrograms } from "../daemon/cli/launcher.ts";

const home = mkdtempSync(join(tmpdir(), "ocb-build-"));
try {
  const { programs, script } = loadPrograms();
  const env = { HOME: home, OCB_CLAUDE_MANAGED_DIR: home, CLAUDE_CODE_PLUGIN_DIRS: resolve("examples/hello") };
  await programs.rehearse({ host: "v1", directory: home, env });
  writeFileSync(String(process.argv[2]), script.createCachedData());
} finally {
  rmSync(home, { recursive: true });
}
