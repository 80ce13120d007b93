// Draws what `tmux capture-pane -e` saw as an SVG picture.

export interface Region {
  left?: number;
  top?: number;
  right?: number;
  bottom?: number;
}

interface Style {
  color: string;
  background: string;
  isBold: boolean;
}

const CELL = { width: 9, height: 19 };
const PLAIN: Style = { color: "#eeeeee", background: "#0a0a0a", isBold: false };

function applyCodes(style: Style, parameters: string): Style {
  const codes = parameters.split(";").map(Number);
  const next = { ...style };
  while (codes.length > 0) {
    const code = codes.shift();
    const takeColor = () => `#${Buffer.from(codes.splice(0, codes[0] === 2 ? 4 : 2).slice(1)).toString("hex")}`;
    if (code === 0) Object.assign(next, PLAIN);
    else if (code === 1 || code === 22) next.isBold = code === 1;
    else if (code === 38 || code === 39) next.color = code === 38 ? takeColor() : PLAIN.color;
    else if (code === 48 || code === 49) next.background = code === 48 ? takeColor() : PLAIN.background;
  }
  return next;
}

/** Takes each character for one cell, which holds for all that the pictures show. */
function cellsOf(capture: string) {
  let style = PLAIN;
  return capture.split("\n").map((line) =>
    line.split("\x1b[").flatMap((piece, index) => {
      if (index > 0) style = applyCodes(style, piece.slice(0, piece.indexOf("m")));
      return [...piece.slice(index > 0 ? piece.indexOf("m") + 1 : 0)].map((character) => ({ character, ...style }));
    }),
  );
}

function runsOf<Cell>(cells: Cell[], keyOf: (cell: Cell) => string) {
  const runs: { x: number; cells: Cell[] }[] = [];
  for (const [column, cell] of cells.entries()) {
    if (column > 0 && keyOf(cells[column - 1]!) === keyOf(cell)) runs.at(-1)!.cells.push(cell);
    else runs.push({ x: column * CELL.width, cells: [cell] });
  }
  return runs;
}

/** How much of its cell a block character fills, from the bottom. As glyphs they leave gaps between rows. */
const eighthsOf = (character: string) => "▁▂▃▄▅▆▇█".indexOf(character) + 1;

export function toSvg(capture: string, { left = 0, top = 0, right, bottom = -1 }: Region = {}) {
  // Few fonts have the dot of OpenCode's spinner.
  const rows = cellsOf(capture.replaceAll("⬝", "·"))
    .slice(top, bottom)
    .map((cells) => cells.slice(left, right));
  const shapes: string[] = [];
  const words: string[] = [];
  for (const [row, cells] of rows.entries()) {
    const y = row * CELL.height;
    const fill = (x: number, length: number, color: string, height = CELL.height, offset = CELL.height - height) =>
      shapes.push(`<path d="M${x} ${y + offset}h${length * CELL.width}v${height}H${x}z" fill="${color}"/>`);
    for (const { x, cells: run } of runsOf(cells, ({ background }) => background)) {
      if (run[0]!.background !== PLAIN.background) fill(x, run.length, run[0]!.background);
    }
    const kindOf = (character: string) => (/[ -~]/.test(character) ? character === " " : character);
    for (const { x, cells: run } of runsOf(cells, (cell) => `${cell.color}${cell.isBold}${kindOf(cell.character)}`)) {
      const { character, color, isBold } = run[0]!;
      const text = run
        .map((cell) => cell.character)
        .join("")
        .replaceAll("&", "&amp;")
        .replaceAll("<", "&lt;");
      if (eighthsOf(character)) fill(x, run.length, color, Math.round((eighthsOf(character) / 8) * CELL.height));
      else if (character === "▀") fill(x, run.length, color, 9, 0);
      else if (character !== " ")
        words.push(`<text x="${x}" y="${y + 14}" fill="${color}"${isBold ? ' font-weight="bold"' : ""}>${text}</text>`);
    }
  }
  const size = `width="${Math.max(...rows.map(({ length }) => length)) * CELL.width}" height="${rows.length * CELL.height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo,'DejaVu Sans Mono',monospace" font-size="15">
<rect ${size} fill="${PLAIN.background}"/><g shape-rendering="crispEdges">${shapes.join("")}</g>
${words.join("")}</svg>
`;
}
