// Runs each install route of docs/install.md as written, from a new clone of HEAD, and then both hosts and both TUIs.
// node scripts/run-ts.mjs test/install/matrix.ts [NODE_BIN_DIRECTORY...]
// It uses the npm registry, and on Node 20 each install may compile SQLite, so it is not part of `npm test`.
import assert from "node:assert/strict";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { OPENCODE_HOSTS, type OpenCodeKind } from "../harness/host.ts";
import { PACKAGE_ROOT } from "../harness/sandbox.ts";
import { TerminalRig } from "../harness/terminal-rig.ts";
import { isInstallCommand, runMainJob, shellBlocks } from "./main-job.ts";

async function check(kind: OpenCodeKind, prefix: string, path: string, commands: string[]) {
  const installed = join(prefix, "lib/node_modules/opencode-ocb");
  const rig = new TerminalRig(kind);
  try {
    await rig.start(async ({ sandbox, model }) => {
      sandbox.env.PATH = `${path}:${sandbox.env.PATH}`;
      sandbox.configureOpenCode(model.url, { plugin: [] });
      sandbox.remove("home/.config/opencode/tui.json");
      for (const command of [...commands, `ocb install-local '${installed}/examples/hello'`]) {
        const { exitCode, stderr } = await sandbox.run("sh", ["-c", command]);
        assert.equal(exitCode, 0, `${command}: ${stderr}`);
      }
      assert.deepEqual(JSON.parse(sandbox.read("home/.config/opencode/opencode.json")).plugin, [installed]);
      await sandbox.run("sh", ["-c", "ocb-daemon stop"]);
      await runMainJob(kind, sandbox, model);
    });
    await rig.newSession();
    await rig.tui.see("● daemon", "1 of 1 on");
  } finally {
    await rig.stop();
  }
}

async function tryRoute(nodeDirectory: string, block: string[]) {
  const root = realpathSync(mkdtempSync("/tmp/ocb-install-"));
  const [clone, prefix] = [join(root, "clone"), join(root, "prefix")];
  const path = `${prefix}/bin:${nodeDirectory}`;
  try {
    await execa("git", ["clone", "-q", PACKAGE_ROOT, clone]);
    // npm alone gets the user's own settings, which name the registry.
    const env = { PATH: `${path}:${process.env.PATH}`, npm_config_prefix: prefix };
    for (const command of block.filter(isInstallCommand)) await execa("sh", ["-c", command], { cwd: clone, env });
    rmSync(clone, { recursive: true });
    const rest = block.filter((line) => !isInstallCommand(line));
    for (const kind of OPENCODE_HOSTS) await check(kind, prefix, path, rest);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const given = process.argv.slice(2).map((directory) => resolve(directory));
for (const nodeDirectory of given.length > 0 ? given : [dirname(process.execPath)]) {
  const { stdout: node } = await execa(join(nodeDirectory, "node"), ["--version"]);
  for (const block of shellBlocks("docs/install.md").filter((lines) => lines.some(isInstallCommand))) {
    const startedAt = Date.now();
    const failure = await tryRoute(nodeDirectory, block).catch((error: Error) => error);
    console.log(
      `${failure ? "FAILED" : "ok"} in ${Math.round((Date.now() - startedAt) / 1000)} s: ${node}: ${block.join(" && ")}`,
    );
    if (!failure) continue;
    console.error(failure);
    process.exitCode = 1;
  }
}
