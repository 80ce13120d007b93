import stringWidth from "fast-string-width";
import table from "text-table";
import { paint, printable, type Style } from "./output.ts";

export type Cell = string | [Style, string];

/** A cell with line breaks goes on in the rows below. */
function linesOf(row: Cell[]): string[][] {
  const cells = row.map((cell) =>
    typeof cell === "string" ? printable(cell).split("\n") : cell[1].split(/\r?\n/).map((line) => paint(cell[0], line)),
  );
  const height = Math.max(...cells.map(({ length }) => length));
  return Array.from({ length: height }, (_, at) => cells.map((lines) => lines[at] ?? ""));
}

export function printTable(head: string[], rows: Cell[][], indent = ""): void {
  const all = head.length > 0 ? [head.map((title): Cell => ["bold", title]), ...rows] : rows;
  console.log(table(all.flatMap(linesOf), { stringLength: stringWidth }).replace(/^/gm, indent));
}
