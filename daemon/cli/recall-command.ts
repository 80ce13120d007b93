import type { Command } from "commander";

export function addRecallCommand(program: Command): void {
  program.command("recall");
}
