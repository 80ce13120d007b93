// One installed plugin whose hooks each test writes anew. Hooks follow the disk, so no host has to restart.
import { join } from "node:path";
import { beforeEach } from "vitest";
import { call, type HostKind, PACKAGE_ROOT, useHost } from "../harness/index.ts";

export const MCP_SERVER = join(PACKAGE_ROOT, "test/fixtures/mcp-server.mjs");

export const bash = (command: string) => call("Bash", { command });

export const run = (command: string, extra: object = {}) => ({ type: "command", command, ...extra });

/** A hook that prints this JSON. */
export const say = (output: object, extra: object = {}) => run(`cat <<'END'\n${JSON.stringify(output)}\nEND`, extra);

export const specific = (hookEventName: string, fields: object, extra: object = {}) =>
  say({ hookSpecificOutput: { hookEventName, ...fields } }, extra);

export const refuse = (reason: string, extra: object = {}) => run(`echo '${reason}' >&2; exit 2`, extra);

/** Appends its payload to the log. */
export const record = run('cat >> "$CLAUDE_PLUGIN_ROOT/../log"');

export const on = (matcher: string, ...hooks: object[]) => [{ matcher, hooks }];

export function useHookRig<Kind extends HostKind>(kind: Kind) {
  const rig = useHost(kind, async ({ sandbox }) => {
    await sandbox.install({
      demo: {
        ".mcp.json": { srv: { command: "node", args: [MCP_SERVER] } },
        "commands/greet.md": "---\ndescription: Greets\n---\nGREET-BODY $ARGUMENTS",
        "agents/helper.md": "---\nname: helper\ndescription: Helps\n---\nHELPER-PROMPT",
        "skills/careful/SKILL.md": [
          "---\nname: careful\ndescription: Adds guards\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:",
          "        - type: command\n          command: echo SKILL-GUARD >&2; exit 2\n          if: Bash(touch guarded*)",
          '        - type: command\n          command: echo x >> "$CLAUDE_PROJECT_DIR/once.txt"\n          once: true',
          "---\nCAREFUL-BODY",
        ].join("\n"),
        "bin/demo-tool": "#!/bin/sh\necho from-plugin-bin",
      },
    });
    const permission = { bash: { "*": "ask", "touch own-pattern*": "ask", "touch denied*": "deny" } };
    sandbox.addProject("asking", {
      "opencode.json": { permission },
      ".claude/settings.json": { permissions: { ask: ["Bash(touch own-pattern*)"], deny: ["Bash(touch denied*)"] } },
    });
  });
  beforeEach(() => {
    rig.sandbox.write({ "market/log": "" });
    rig.model.aside = () => undefined;
  });
  return {
    rig,
    hooks: (events: object) => rig.sandbox.write({ "market/demo/hooks/hooks.json": { hooks: events } }),
    /** The payloads that `record` has seen. */
    log: () =>
      rig.sandbox
        .read("market/log")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    exists: (name: string) => rig.sandbox.exists(`project/${name}`),
    /** A project in which shell calls need the user's consent. */
    asking: () => ({ directory: join(rig.sandbox.root, "asking"), askFor: ["Bash"] }),
  };
}
