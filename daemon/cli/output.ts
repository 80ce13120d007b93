// How the commands write: text for people, JSON for programs, errors on stderr.

import { styleText } from "node:util";
import type { Command } from "commander";
import type { ClientContext } from "../../protocol/context.ts";
import { messageOf, withoutControls } from "../../protocol/text.ts";

export type Style = Parameters<typeof styleText>[0];

const hasColor = Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export function printable(text: string): string {
  return withoutControls(text.replaceAll("\r\n", "\n"), "\uFFFD");
}

export function paint(style: Style, text: string): string {
  return hasColor ? styleText(style, printable(text)) : printable(text);
}

/** For text that `paint` or `printable` has not seen. */
export function print(text = ""): void {
  console.log(printable(text));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

export function cliContext(): ClientContext {
  return { directory: process.cwd(), env: process.env };
}

export async function runProgram(program: Command): Promise<void> {
  // A pager or `head` that has seen enough is no failure.
  process.stdout.on("error", () => process.exit());
  try {
    await program.parseAsync();
  } catch (error) {
    console.error(printable(`${program.name()}: ${messageOf(error)}`));
    // Exiting at once would cut what is still on its way into a pipe.
    process.stdout.write("", () => process.exit(1));
  }
}
