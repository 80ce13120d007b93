// What an installed package must do, and how the docs say to install it. It needs no test runner.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { OpenCodeKind } from "../harness/host.ts";
import { call, type ScriptedModel } from "../harness/model.ts";
import { PACKAGE_ROOT, type Sandbox } from "../harness/sandbox.ts";
import { V1Host } from "../harness/v1-host.ts";
import { V2Host } from "../harness/v2-host.ts";

/** The lines of each shell block in a Markdown file of this repository. */
export function shellBlocks(file: string) {
  const blocks = readFileSync(join(PACKAGE_ROOT, file), "utf8").matchAll(/^ *```(?:sh|bash|console)?\n(.*?)^ *```/gms);
  return Array.from(blocks, ([, block]) =>
    block!
      .trim()
      .split("\n")
      .map((line) => line.replace(/\s+#.*/, "").trim()),
  );
}

export const isInstallCommand = (line: string) => /^npm (install -g|pack)\b/.test(line);

/** Runs the package's example plugin: a command with a shell block, its lists, and its guard. */
export async function runMainJob(kind: OpenCodeKind, sandbox: Sandbox, model: ScriptedModel) {
  sandbox.write({ "project/marker-file": "" });
  const host = await new { v1: V1Host, v2: V2Host }[kind](sandbox, model).start();
  try {
    const { agents, skills } = await host.list();
    assert.ok(agents.includes("hello:reader") && skills.includes("commit-message"), `${agents} ${skills}`);
    const { last } = await host.send("/hello:hello Ada", [call("Bash", { command: "git push --force" })]);
    assert.match(last.conversation, /Greet Ada\..*marker-file/s);
    assert.match(last.toolResults[0] ?? "", /does not allow a forced push/);
  } finally {
    await host.stop();
  }
}
