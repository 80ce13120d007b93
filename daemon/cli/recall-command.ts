// Declares `ocb recall`. What it runs is loaded only when it runs.
import { type Command, Option } from "commander";
import type { RecallKind } from "../../protocol/recall.ts";

/** The query's schema reports what is not a count. */
function toNumber(text: string): number | string {
  return /^-?\d+$/.test(text) ? Number(text) : text;
}

function withPaging(command: Command): Command {
  return command
    .option("--limit <n>", "how many to show", toNumber)
    .option("--offset <n>", "how many to skip", toNumber);
}

function withFilters(command: Command): Command {
  return withPaging(command)
    .option("--project <name|path>", "another project than the current one")
    .addOption(new Option("--all", "every project").conflicts("project"))
    .option("--worktree <path>", "only sessions in this folder")
    .option("--since <time>", "an ISO date, or a span such as 7d")
    .option("--until <time>", "an ISO date, or a span such as 7d");
}

export function addRecallCommand(program: Command): void {
  const recall = program.command("recall").description("search and read past OpenCode sessions");
  const add = (kind: RecallKind, description: string, argument?: string): Command => {
    const command = recall.command(kind).description(description).option("--json", "print JSON");
    if (argument) command.argument(`<${argument}>`);
    return command.action(async () => {
      const { runRecall } = await import("./recall-run.ts");
      await runRecall(kind, { ...command.opts(), ...(argument && { [argument]: command.args[0] }) });
    });
  };
  const role = ["--role <user|assistant>", "only this role's messages"] as const;
  const order = ["--order <asc|desc>", "oldest or newest first (default: asc)"] as const;

  withFilters(add("list", "list recent sessions"))
    .option("--title <text>", "only sessions with this in their title")
    .option("--children", "include subagent sessions");
  withFilters(add("search", "find text in any case, newest first", "query"))
    .option("--session <id>", "only this session")
    .option(...role);
  withPaging(add("messages", "browse a session", "session"))
    .option(...role)
    .option(...order);
  add("message", "print one message", "message");
  add("context", "print the messages around one", "message")
    .option("--before <n>", "how many earlier messages (default: 3)", toNumber)
    .option("--after <n>", "how many later messages (default: 3)", toNumber);
  withPaging(add("transcript", "print a session's text", "session")).option(...order);
}
