// Puts values into a shell block as words. Each is quoted for the place where it stands, so none becomes syntax.
import { parse, type SyntaxNode } from "unbash";
import { isPlainWord, shellWord } from "../../protocol/shell-word.ts";
import { UserError } from "../errors.ts";
import { visitShell } from "../permissions/shell.ts";
import type { Piece } from "./template.ts";

type Value = Exclude<Piece, string>;

/** Bash evaluates a subscript wherever it takes a word for a number or a variable's name, quoted or not. */
const LIVE_SUBSCRIPT = /\w\[[^\]]*(\$\(|`)/;

function refuse(text: string): never {
  throw new UserError(
    `The argument ${JSON.stringify(text.slice(0, 80))} cannot be passed safely to the command's shell block.`,
  );
}

/** `ancestors` run from the outermost node that holds the value to the innermost. */
function quoteFor(ancestors: SyntaxNode[], { text, words }: Value): string {
  if (LIVE_SUBSCRIPT.test(text)) refuse(text);
  for (const node of ancestors.toReversed()) {
    if (node.type.startsWith("Arithmetic")) return /^-?\d*$/.test(text) ? text : refuse(text);
    if (node.type === "SingleQuoted") return text.replaceAll("'", "'\\''");
    if (node.type === "AnsiCQuoted") return text.replace(/['\\]/g, "\\$&");
    if (node.type === "DoubleQuoted" || node.type === "LocaleString") return text.replace(/["$`\\]/g, "\\$&");
    if (node.type === "HereDoc") return node.delimiter?.quoted ? text : text.replace(/[$`\\]/g, "\\$&");
    if (node.type === "ParameterExpansion") return text === "" || isPlainWord(text) ? text : refuse(text);
    if (node.type === "Assignment" || node.type === "TestCommand" || node.type === "HereString") return shellWord(text);
    if (["Command", "For", "Case", "Redirect"].includes(node.type)) return words.map(shellWord).join(" ");
    if (node.type === "Script") break;
  }
  // In a comment.
  return "";
}

function nodesOf(script: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  visitShell(parse(script), (node) => nodes.push(node));
  return nodes;
}

/** What could run or redirect. Quoted values add none of these. */
function countActive(nodes: SyntaxNode[]): number {
  const active = ["Command", "Redirect", "HereDoc", "CommandExpansion", "ProcessSubstitution", "ArithmeticExpansion"];
  return nodes.filter(({ type }) => active.includes(type)).length;
}

export function buildScript(pieces: Piece[]): string {
  const values = pieces.filter((piece): piece is Value => typeof piece !== "string");
  const draftOf = (piece: Piece): string => (typeof piece === "string" ? piece : "value");
  const nodes = nodesOf(pieces.map(draftOf).join(""));
  let position = 0;
  const parts = pieces.map((piece) => {
    const start = position;
    position += draftOf(piece).length;
    if (typeof piece === "string") return piece;
    const holds = (node: SyntaxNode): boolean => {
      const range = node.type === "HereDoc" ? node.body : node;
      return range.pos <= start && start < range.end;
    };
    const ancestors = nodes.filter(holds);
    const isInBackticks = ancestors.some((node) => node.type === "CommandExpansion" && node.text.startsWith("`"));
    return isInBackticks && /[`\\]/.test(piece.text) ? refuse(piece.text) : quoteFor(ancestors, piece);
  });
  const script = parts.join("");
  // The last line of defence, as against a value that ends a here-document.
  if (countActive(nodesOf(script)) > countActive(nodes)) refuse(values.map(({ text }) => text).join(" "));
  return script;
}
