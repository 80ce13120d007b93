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

/** Whitespace parts the words and quotes group them. Nothing else means anything, and a lone quote is a letter. */
export function splitArguments(text: string): string[] {
  const words = text.match(/(?:"(?:\\.|[^"\\])*"|(?<![\p{L}\p{N}])'[^']*'|\S)+/gu) ?? [];
  return words.map((word) =>
    word.replace(/"((?:\\.|[^"\\])*)"|(?<![\p{L}\p{N}])'([^']*)'/gu, (_, double?: string, single?: string) =>
      double === undefined ? (single ?? "") : double.replace(/\\(["\\])/g, "$1"),
    ),
  );
}

function placeholderPattern(argumentNames: string[]): RegExp {
  const names = argumentNames.filter((name) => /^[A-Za-z_][\w-]*$/.test(name)).sort((a, b) => b.length - a.length);
  const named = names.length > 0 ? `|(?<name>${names.join("|")})(?![\\w[])` : "";
  // `$1.50` and `$1,000` are prices.
  const argument = `(?<escape>\\\\)?\\$(?:ARGUMENTS(?:\\[(?<index>\\d+)\\])?|(?<position>\\d+)(?!\\w|[.,]\\d)${named})`;
  return new RegExp(`${argument}|\\$\\{(?<variable>[\\w.-]+)\\}`, "g");
}

function cutPieces(text: string, invocation: Invocation, words: string[]): Piece[] {
  const argument = (value: string | undefined): Piece | undefined =>
    value === undefined ? undefined : { text: value, words: [value], isArgument: true };
  function pieceFor(written: string, groups: Record<string, string | undefined>): Piece | undefined {
    const { variable, name } = groups;
    if (groups.escape) return written.slice(1);
    if (variable) {
      const value = variableNamed(invocation.variables, variable);
      return value === undefined ? undefined : { text: value, words: [value], isArgument: false };
    }
    if (name)
      return argument(words[invocation.argumentNames.indexOf(name)]) ?? { text: "", words: [], isArgument: true };
    const index = groups.index ?? groups.position;
    return index ? argument(words[Number(index)]) : { text: invocation.arguments, words, isArgument: true };
  }

  const pieces: Piece[] = [];
  let done = 0;
  for (const match of text.matchAll(placeholderPattern(invocation.argumentNames))) {
    pieces.push(text.slice(done, match.index), pieceFor(match[0], match.groups ?? {}) ?? match[0]);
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
