// SessionStart hooks write exports to CLAUDE_ENV_FILE, and the session's shell calls get them.
import { rmSync, statSync, writeFileSync } from "node:fs";
import { digest } from "../../protocol/paths.ts";
import type { Occasion } from "../sessions/occasion.ts";
import { PRIVATE, preparePrivateFile, privatePath } from "./private-files.ts";
import { runProcess } from "./process.ts";
import type { ActiveHook } from "./selection.ts";

/** What bash sets by itself. */
const SHELL_VARIABLES = ["_", "PWD", "OLDPWD", "SHLVL"];

const READ_EXPORTS = `for ocb_file; do . "$ocb_file" >/dev/null; done
for ocb_name in $(compgen -e); do printf '%s=%s\\0' "$ocb_name" "\${!ocb_name}"; done`;

function envFilePath({ context, session }: Occasion, { owner, name }: ActiveHook): string {
  return privatePath(context.env, session.rootId, `env-${digest(owner.id + name, 8)}.sh`);
}

export function createEnvFile(occasion: Occasion, active: ActiveHook): string | undefined {
  const file = envFilePath(occasion, active);
  try {
    preparePrivateFile(occasion.context.env, file);
    writeFileSync(file, "", PRIVATE);
    return file;
  } catch {
    // Hooks test for the variable, since only some events have it.
    return undefined;
  }
}

/** Sources the files as Claude's shell would, then removes them, since exports are often secrets. */
export async function collectExports(occasion: Occasion, hooks: ActiveHook[]): Promise<Record<string, string>> {
  const files = hooks.map((active) => envFilePath(occasion, active));
  const filled = files.filter((file) => statSync(file, { throwIfNoEntry: false })?.size);
  const env = { ...occasion.context.env, ...occasion.session.shellEnv };
  const options = { cwd: occasion.project.directory, env, timeoutMs: 10_000 };
  const { stdout } =
    filled.length > 0 ? await runProcess("bash", ["-c", READ_EXPORTS, "bash", ...filled], options) : { stdout: "" };
  for (const file of files) rmSync(file, { force: true });
  const exported = stdout
    .split("\0")
    .filter(Boolean)
    .map((entry) => entry.split(/=(.*)/s, 2) as [string, string]);
  return Object.fromEntries(exported.filter(([name, value]) => env[name] !== value && !SHELL_VARIABLES.includes(name)));
}
