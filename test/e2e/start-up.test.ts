// OpenCode starts, whatever becomes of the daemon.
import { dirname } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, createHost, OPENCODE_HOSTS, useHost } from "../harness/index.ts";
import { bash, on, refuse } from "../parity/hook-rig.ts";

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  const rig = useHost("claude", ({ sandbox }) =>
    sandbox.install({
      demo: {
        "commands/greet.md": "GREET-BODY",
        "hooks/hooks.json": { hooks: { PreToolUse: on("Bash", refuse("GUARD")) } },
      },
    }),
  );

  async function start(env: Record<string, string>) {
    await rig.sandbox.daemon(["stop"]);
    const host = await createHost(kind, rig.sandbox, rig.model).start(env);
    onTestFinished(() => host.stop());
    return host;
  }

  test("with no Node on PATH, it finds the one that ran setup", async () => {
    await rig.sandbox.ocb(["setup"]);
    const host = await start({ PATH: dirname(rgPath) });
    expect((await host.send("/greet")).last.conversation).toContain("GREET-BODY");
  });

  test("with no daemon to be had, it says why once, and the guards that it last knew of hold", async () => {
    const host = await start({ OCB_NODE: "/no/such/node" });
    const first = await host.send("go", [
      bash("touch unguarded"),
      call("Write", { file_path: "written", content: "x" }),
    ]);
    expect(first.last.toolResults[0]).toMatch(/demo@acme guards this call.*no Node.js was found/s);
    expect(["unguarded", "written"].map((name) => rig.sandbox.exists(`project/${name}`))).toEqual([false, true]);
    await host.send("again");
    await expect.poll(() => host.everShown.join().match(/Claude plugins may be inactive/g)).toHaveLength(1);
  });
});
