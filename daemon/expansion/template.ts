// Cuts a command's text into literal pieces, values and shell blocks. Never runs or reads anything.
// Blocks are found before any value goes in, and values are never scanned again, so an argument stays text.
import { type Variables, variableNamed } from "./variables.ts";

/** `words` is how a value is split where a shell would split it. */
export type Piece = string | { text: string; words: string[]; isArgument: boolean };

export interface Segment {
  isShell: boolean;
  pieces: Piece[];
}

export interface Invocation {
  arguments: string;
  argumentNames: string[];
  variables: Variables;
}

const SHELL_BLOCK = /```![ \t]*\n?([\s\S]*?)\n?```|(?<=^|\s)!`([^`\n]+)`/g;

/** An apostrophe inside a word opens nothing. */
const GROUPED = /"((?:\\.|[^"\\])*)"|(?<![\p{L}\p{N}])'([^']*)'|\\( )/gu;
const WORD = new RegExp(`(?:${GROUPED.source}|\\S)+`, "gu");

/** Whitespace parts the words, and quotes or a backslash keep it in one. Nothing else means anything. */
export function splitArguments(text: string): string[] {
  const ungroup = (_: string, double?: string, single?: string): string =>
    double?.replace(/\\(["\\])/g, "$1") ?? single ?? " ";
  return (text.match(WORD) ?? []).map((word) => word.replace(GROUPED, ungroup));
}

function placeholderPattern(argumentNames: string[]): RegExp {
  const names = argumentNames.filter((name) => /^[A-Za-z_][\w-]*$/.test(name)).sort((a, b) => b.length - a.length);
  const named = names.length > 0 ? `|(?<name>${names.join("|")})(?![\\w[])` : "";
  const escaped = `(?<escape>(?<!\\\\)\\\\\\$)(?=${["\\d", "ARGUMENTS", ...names].join("|")})`;
  // `$1.50` and `$1,000` are prices.
  const argument = `\\$(?:ARGUMENTS(?:\\[(?<index>\\d+)\\])?|(?<position>\\d+)(?!\\w|[.,]\\d)${named})`;
  return new RegExp(`${escaped}|${argument}|\\$\\{(?<variable>[\\w.-]+)\\}`, "g");
}

function cutPieces(text: string, invocation: Invocation, words: string[]): Piece[] {
  const argument = (value: string | undefined): Piece | undefined =>
    value === undefined ? undefined : { text: value, words: [value], isArgument: true };
  function pieceFor(groups: Record<string, string | undefined>): Piece | undefined {
    const { variable, name } = groups;
    const index = groups.index ?? groups.position;
    if (groups.escape) return "$";
    if (variable) {
      const value = variableNamed(invocation.variables, variable);
      return value === undefined ? undefined : { text: value, words: [value], isArgument: false };
    }
    if (name)
      return argument(words[invocation.argumentNames.indexOf(name)]) ?? { text: "", words: [], isArgument: true };
    return index ? argument(words[Number(index)]) : { text: invocation.arguments, words, isArgument: true };
  }

  const pieces: Piece[] = [];
  let done = 0;
  for (const match of text.matchAll(placeholderPattern(invocation.argumentNames))) {
    pieces.push(text.slice(done, match.index), pieceFor(match.groups ?? {}) ?? match[0]);
    done = match.index + match[0].length;
  }
  return [...pieces, text.slice(done)];
}

export function cutTemplate(template: string, invocation: Invocation): Segment[] {
  const words = splitArguments(invocation.arguments);
  const segment = (text: string, isShell: boolean): Segment => ({
    isShell,
    pieces: cutPieces(text, invocation, words),
  });
  const segments: Segment[] = [];
  let done = 0;
  for (const match of template.matchAll(SHELL_BLOCK)) {
    segments.push(segment(template.slice(done, match.index), false), segment(match[1] ?? match[2] ?? "", true));
    done = match.index + match[0].length;
  }
  segments.push(segment(template.slice(done), false));
  const usesArguments = segments.some(({ pieces }) =>
    pieces.some((piece) => typeof piece !== "string" && piece.isArgument),
  );
  if (usesArguments || !invocation.arguments.trim()) return segments;
  return [...segments, segment("\n\nARGUMENTS: $ARGUMENTS", false)];
}

export function textOf(pieces: Piece[]): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");
}
