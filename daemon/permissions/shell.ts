// Takes a shell script apart into the commands that it would run.
import { forEachChild, parse, type SyntaxNode } from "unbash";

export interface Subcommand {
  /** As written, with its assignments and redirections. */
  source: string;
  /** The program and its arguments as written, and with their quotes removed. */
  spellings: [written: string, unquoted: string];
  program: string;
}

export interface Script {
  subcommands: Subcommand[];
  /** It has a syntax error, so it may run commands that are not among them. */
  isBroken: boolean;
  /** It writes a file or sets a variable, which no pattern over its commands has agreed to. */
  hasSideEffects: boolean;
}

export function visitShell(node: SyntaxNode, visit: (node: SyntaxNode) => void): void {
  visit(node);
  forEachChild(node, (child) => visitShell(child, visit));
}

export function parseScript(text: string): Script {
  const script: Script = { subcommands: [], isBroken: false, hasSideEffects: false };
  visitShell(parse(text), (node) => {
    if (node.type === "Script" && node.errors?.length) script.isBroken = true;
    if (node.type === "Redirect" && node.operator !== "<") {
      const isHarmless =
        node.target?.value === "/dev/null" || (/&$/.test(node.operator) && /^[\d-]$/.test(node.target?.value ?? ""));
      if (!isHarmless) script.hasSideEffects = true;
    }
    if (node.type !== "Command") return;
    if (node.prefix.some(({ type }) => type === "Assignment")) script.hasSideEffects = true;
    if (!node.name) return;
    const words = [node.name, ...node.args];
    const written = words.map((word) => word.text).join(" ");
    const unquoted = words.map((word) => (word.type === "Word" ? word.value : word.text)).join(" ");
    // Inside backticks, positions may count from another string.
    const slice = text.slice(node.pos, node.end);
    const source = slice.includes(node.name.text) ? slice : written;
    script.subcommands.push({ source, spellings: [written, unquoted], program: node.name.value });
  });
  return script;
}
