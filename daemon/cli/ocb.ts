// Declares the commands. Each one's code loads only when it runs.
import { Command } from "commander";
import { build } from "../../protocol/build.ts";
import { addRecallCommand } from "./recall-command.ts";

export const program = new Command("ocb")
  .description("Makes Claude Code plugins behave in OpenCode.")
  .version(build.version)
  .showHelpAfterError("Run with --help for the usage.");

function command(usage: string, description: string): Command {
  return program.command(usage).description(description).option("--json", "print JSON");
}

command("setup", "add ocb to OpenCode's config and start the daemon")
  .option("--dry-run", "say what would change, and change nothing")
  .option("--undo", "take ocb out again")
  .action(async (options) => (await import("./setup.ts")).setup(options));

command("list", "list the plugins for this directory").action(async (options) =>
  (await import("./list.ts")).list(options),
);

command("show <id>", "show a plugin's components, and all that was dropped")
  .option("--hooks", "show its hooks' recent runs")
  .action(async (id, options) => (await import("./show.ts")).show(id, options));

command("sources", "show the config files, the sources and the switches in force")
  .alias("config")
  .action(async (options) => (await import("./sources.ts")).sources(options));

for (const verb of ["enable", "disable"]) {
  command(`${verb} <id>`, `switch a plugin ${verb === "enable" ? "on" : "off"}`)
    .option("--project", "for this repository alone")
    .action(async (id, options) => (await import("./manage.ts")).switchPlugin(id, verb === "enable", options));
}

command("install-local <directory> [id]", "register a plugin's folder, to load in place")
  .option("--write-claude-registry", "write even where ~/.agents/plugins leads into Claude's own tree")
  .action(async (directory, id, options) => (await import("./manage.ts")).installLocal(directory, id, options));

command("marketplace-add <name> <source>", "record a marketplace: a folder, or github:owner/repo").action(
  async (name, source, options) => (await import("./manage.ts")).addMarketplace(name, source, options),
);

command("trust", "let this repository's own plugins and settings take effect")
  .option("-y, --yes", "do not ask")
  .option("--revoke", "withdraw the trust")
  .action(async (options) => (await import("./trust.ts")).trust(options));

command("doctor", "check the set-up, and say how to fix it").action(async (options) =>
  (await import("./doctor.ts")).doctor(options),
);

addRecallCommand(program);
