// oh-my-opencode, the bridge that ocb is measured against. It is installed outside the project, on demand.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Sandbox } from "../harness/sandbox.ts";

const SPEC = "oh-my-opencode@4.19.4";
const PREFIX = join(tmpdir(), "ocb-bench-omo");

export async function installOmo() {
  const entry = join(PREFIX, "node_modules/oh-my-opencode/dist/index.js");
  if (!existsSync(entry)) await execa("npm", ["install", "--prefix", PREFIX, "--ignore-scripts", SPEC]);
  return entry;
}

/** Its telemetry, updates, downloads and own servers are off, and so are the plugins' servers, as for ocb. */
export function configureOmo(sandbox: Sandbox, runsHooks: boolean) {
  Object.assign(sandbox.env, { OMO_DISABLE_POSTHOG: "1", OMO_SEND_ANONYMOUS_TELEMETRY: "0" });
  const settings = {
    telemetry: false,
    auto_update: false,
    model_capabilities: { auto_refresh_on_start: false },
    codegraph: { enabled: false },
    claude_code: { mcp: false, hooks: runsHooks },
    disabled_mcps: ["websearch", "context7", "grep_app", "lsp", "codegraph"],
    disabled_hooks: [
      "auto-update-checker",
      "codegraph-bootstrap",
      "ast-grep-sg-provision",
      "comment-checker",
      "session-notification",
    ],
  };
  sandbox.write({ "home/.omo/omo.jsonc": { "[opencode]": settings } });
}
