// npm run bench -- [--plugins 10,150,1500] [--home HOME] [--rounds 5] [--only hosts,daemon,ecc,tui]
import { cpSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { installGenerated } from "../harness/generated-home.ts";
import { markdown, PACKAGE_ROOT, Sandbox, ScriptedModel, writeFiles } from "../harness/index.ts";
import { measureEccEdit } from "./ecc-edit.ts";
import { printFigures, recorderFor } from "./figures.ts";
import { measureDaemon } from "./in-daemon.ts";
import { type Contender, prepareStopwatch, runRound } from "./in-hosts.ts";
import { measureTuiLoad } from "./in-terminals.ts";
import { configureOmo, installOmo } from "./omo.ts";

const text = (fallback: string) => ({ type: "string", default: fallback }) as const;
const { values } = parseArgs({
  options: { plugins: text("10,150,1500"), home: text(""), rounds: text("5"), only: text("hosts,daemon,ecc,tui") },
});
const rounds = Number(values.rounds);
const shim = join(PACKAGE_ROOT, "dist/server.js");

/** One more plugin, which holds what is timed. A real home's own hooks and servers never run. */
async function addProbe(sandbox: Sandbox, isReal: boolean) {
  const trivial = [{ type: "command", command: "true" }];
  writeFiles(join(sandbox.root, "probe"), {
    ".claude-plugin/plugin.json": { name: "probe" },
    ".claude-plugin/marketplace.json": {
      name: "bench",
      owner: { name: "bench" },
      plugins: [{ name: "probe", source: "./" }],
    },
    "commands/command.md": markdown(
      { description: "Probe" },
      `${"Some text. ".repeat(500)}$0 $ARGUMENTS \${CLAUDE_PLUGIN_ROOT}`,
    ),
    "hooks/hooks.json": { hooks: { PreToolUse: [{ matcher: "Glob", hooks: trivial }], Stop: [{ hooks: trivial }] } },
  });
  await sandbox.claude(["plugin", "marketplace", "add", join(sandbox.root, "probe")]);
  await sandbox.claude(["plugin", "install", "probe@bench"]);
  const { plugins } = JSON.parse((await sandbox.ocb(["list", "--json"])).stdout);
  const others = plugins.flatMap(({ id, components }: any) => (isReal && id !== "probe@bench" ? components.hooks : []));
  const disabled = others.map(({ name }: any) => name);
  sandbox.write({ "home/.config/opencode/ocb.jsonc": { mcpDisabled: true, lspDisabled: true, hooks: { disabled } } });
  configureOmo(sandbox, !isReal);
}

async function measureHosts(sandbox: Sandbox, column: string) {
  const contenders: Contender[] = [
    { name: "alone", kind: "v1" },
    { name: "omo", kind: "v1", entry: await installOmo() },
    { name: "ocb, first start ever", kind: "v1", entry: shim, daemon: "stopped, no cache" },
    { name: "ocb, no daemon running", kind: "v1", entry: shim, daemon: "stopped" },
    { name: "ocb", kind: "v1", entry: shim, daemon: "running" },
    { name: "alone", kind: "v2" },
    { name: "ocb, no daemon running", kind: "v2", entry: shim, daemon: "stopped" },
    { name: "ocb", kind: "v2", entry: shim, daemon: "running" },
    { name: "ocb, from this checkout", kind: "v2", folder: PACKAGE_ROOT },
  ];
  const model = await ScriptedModel.start();
  prepareStopwatch(sandbox);
  // The first round warms the hosts' own caches and is not counted.
  for (let round = 0; round <= rounds; round++) {
    console.error(`${column}: round ${round} of ${rounds}`);
    for (const contender of contenders)
      await runRound(contender, sandbox, model, round === 0 ? () => {} : recorderFor(column));
  }
  model.stop();
}

const homes = [...values.plugins.split(",").filter(Boolean).map(Number), ...(values.home ? [values.home] : [])];
for (const home of homes) {
  const sandbox = new Sandbox();
  const column = typeof home === "number" ? `${home} plugins` : "Real home";
  try {
    if (typeof home === "number") installGenerated(sandbox, home);
    else {
      const files = ["settings.json", "plugins/installed_plugins.json", "plugins/known_marketplaces.json"];
      for (const file of files) cpSync(join(home, ".claude", file), join(sandbox.home, ".claude", file));
    }
    await addProbe(sandbox, typeof home === "string");
    if (values.only.includes("hosts")) await measureHosts(sandbox, column);
    if (values.only.includes("daemon")) await measureDaemon(sandbox, recorderFor(column));
  } finally {
    await sandbox.dispose();
  }
}
if (values.only.includes("ecc")) await measureEccEdit(recorderFor("ecc"), rounds);
if (values.only.includes("tui")) await measureTuiLoad(recorderFor("TUI"), rounds);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}; medians\n`);
printFigures();
