// One change to JSON text. jsonc-parser's own `modify` drops or moves the comments beside an item that it adds or
// removes, so those two are done here, and it only replaces values.
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parseTree,
} from "jsonc-parser";

/** Sets a value, or removes it when `value` is undefined. Index -1 appends to a list. */
export interface JsonEdit {
  path: JSONPath;
  value: unknown;
}

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function remove(text: string, value: Node): string {
  const item = value.parent?.type === "property" ? value.parent : value;
  const siblings = item.parent?.children ?? [];
  const following = commaAfter(text, item);
  const preceding = following === undefined ? commaAfter(text, siblings[siblings.indexOf(item) - 1]) : undefined;
  const before = text.slice(0, item.offset).replace(/[ \t]+$/, "");
  const after = (following === undefined ? text : splice(text, following, following + 1)).slice(endOf(item));
  // An item that had a line to itself takes the line with it.
  const hadOwnLine = before.endsWith("\n") && /^[ \t]*\r?\n/.test(after);
  const result = hadOwnLine ? before + after.slice(after.indexOf("\n") + 1) : before + after;
  return preceding === undefined ? result : splice(result, preceding, preceding + 1);
}

/** Puts an item after the last one and its comments. */
function append(text: string, container: Node, item: string): string {
  const last = container.children?.at(-1) as Node;
  const end = text.slice(0, endOf(container) - 1).trimEnd().length;
  const lineStart = /\r?\n[ \t]*$/.exec(text.slice(container.offset, last.offset))?.[0];
  const separator = lineStart ?? (/\n/.test(text.slice(end, endOf(container))) ? "\n" : " ");
  if (commaAfter(text, last) !== undefined) return splice(text, end, end, `${separator}${item},`);
  return splice(splice(text, end, end, separator + item), endOf(last), endOf(last), ",");
}

export function applyJsonEdit(text: string, { path, value }: JsonEdit): string {
  const root = parseTree(text, [], { allowTrailingComma: true }) as Node;
  const nodeAt = (depth: number): Node | undefined => findNodeAtLocation(root, path.slice(0, depth));
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const set = (current: string, at: JSONPath, given: unknown): string =>
    applyEdits(
      current,
      modify(current, at, given, { formattingOptions: { insertSpaces: indent[0] === " ", tabSize: indent.length } }),
    );
  const existing = nodeAt(path.length);
  if (value === undefined) return existing ? remove(text, existing) : text;

  const depth = path.findIndex((_, at) => !nodeAt(at + 1));
  const container = existing ? undefined : nodeAt(depth);
  if (!container?.children?.length) return set(text, path, value);
  const key = path[depth] as string | number;
  const nested = path.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
  if (container.type === "array") return append(text, container, JSON.stringify(nested));
  return set(append(text, container, `${JSON.stringify(key)}: null`), path.slice(0, depth + 1), nested);
}
