import { createClient } from "../../protocol/client.ts";
import { type Environment, ocbDirectory } from "../../protocol/paths.ts";
import type { ProjectStatus } from "../../protocol/status.ts";
import { COMPONENT_NOUNS, plural } from "../../protocol/words.ts";
import { userConfigFile } from "../config/layers.ts";
import { stopDaemon } from "../lifecycle/control.ts";
import { planServiceRemoval } from "../service/install.ts";
import {
  findExecutable,
  linkDirectory,
  planDeregistration,
  planLinks,
  planRegistration,
  planUnlinks,
  type Step,
  userPath,
} from "../setup/registration.ts";
import { printFirstSteps } from "./list.ts";
import { cliContext, paint, print, printJson } from "./output.ts";
import { diagnosticLine, fetchStatus, type JsonOption } from "./project-status.ts";

interface SetupOptions extends JsonOption {
  dryRun?: boolean;
  undo?: boolean;
}

function planSetup(env: Environment): Step[] {
  // Unlike a look at its health, a request also replaces a daemon of an older build.
  const start = (): Promise<unknown> =>
    createClient(env).call("features", { context: cliContext() }, { repeatable: true });
  return [...planRegistration(env), ...planLinks(env), { description: "Start the daemon", run: start }];
}

function planUndo(env: Environment): Step[] {
  return [
    ...planDeregistration(env),
    ...planUnlinks(env),
    ...planServiceRemoval(env),
    { description: "Stop the daemon", run: () => stopDaemon(env) },
  ];
}

function printFindings({ plugins, diagnostics }: ProjectStatus, env: Environment): void {
  const on = plugins.filter(({ enabled }) => enabled);
  for (const diagnostic of diagnostics) console.error(diagnosticLine(diagnostic));
  if (on.length === 0) printFirstSteps();
  if (on.length < plugins.length) print(`${plural(plugins.length - on.length, "plugin")} off: \`ocb list\` says why.`);
  if (on.length === 0) return;
  const counts = COMPONENT_NOUNS.filter(([kind]) => kind !== "outputStyles").map(([kind, noun]) =>
    plural(
      on.reduce((sum, { components }) => sum + components[kind].length, 0),
      noun,
    ),
  );
  print(`Found ${plural(on.length, "plugin")}: ${counts.join(", ")}.`);
  const inheriting = on
    .flatMap(({ components }) => components.agents)
    .filter(({ inheritsModel }) => inheritsModel).length;
  const mapping = inheriting > 0 ? ` "models" in ${userConfigFile(env)} maps sonnet, opus and haiku to others.` : "";
  print(`${plural(inheriting, "agent")} will inherit the session's model.${mapping}`);
  print("Start `opencode` as usual. If it is running, restart it.");
}

export async function setup({ dryRun, undo, json }: SetupOptions): Promise<void> {
  const { env } = process;
  const steps = undo ? planUndo(env) : planSetup(env);
  for (const { description, run } of steps) {
    if (!dryRun) await run();
    if (!json) console.log(`${dryRun ? "Would:" : paint("green", "Done:")} ${paint("reset", description)}`);
  }
  const status = undo ? undefined : await fetchStatus({ usesCache: !dryRun });
  if (json)
    return printJson({ dryRun: Boolean(dryRun), steps: steps.map(({ description }) => description), ...status });
  print();
  if (!status) {
    print(
      `Your data stays in ${ocbDirectory(env, "DATA")} (trust, queued drafts, goals), and your settings in ${userConfigFile(env)}.`,
    );
    print(`${ocbDirectory(env, "CACHE")} and ${ocbDirectory(env, "STATE")} hold caches and logs, and can be deleted.`);
    return;
  }
  printFindings(status, env);
  const path = userPath(env);
  if (!findExecutable("ocb", path) && !path.includes(linkDirectory(env)))
    print(`Add ${linkDirectory(env)} to your PATH to run \`ocb\` by name.`);
}
