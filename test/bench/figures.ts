// Collects samples by measure and column, and prints their medians as one Markdown table.

const samples = new Map<string, Map<string, number[]>>();
const columns = new Set<string>();

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export async function timed(action: () => unknown) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export type Recorder = (measure: string, value: number) => void;

export function recorderFor(column: string): Recorder {
  columns.add(column);
  return (measure, value) => {
    const row = samples.get(measure) ?? new Map<string, number[]>();
    samples.set(measure, row.set(column, [...(row.get(column) ?? []), value]));
  };
}

export function printFigures() {
  const cell = (values?: number[]) => (values ? median(values).toFixed(Math.abs(median(values)) < 10 ? 2 : 0) : "");
  console.log(`| Measure | ${[...columns].join(" | ")} |\n|---|${"---:|".repeat(columns.size)}`);
  for (const [measure, row] of [...samples].sort(([a], [b]) => a.localeCompare(b))) {
    console.log(`| ${measure} | ${[...columns].map((column) => cell(row.get(column))).join(" | ")} |`);
  }
}
