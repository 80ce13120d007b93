import type { UsageSample } from "../../protocol/automation.ts";

const EIGHTHS = " ▁▂▃▄▅▆▇█";

/** The starts of the last so many local days, oldest first. */
export function lastDays(amount: number, now: number): number[] {
  const today = new Date(now);
  return Array.from({ length: amount }, (_, index) =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() - (amount - 1 - index)).getTime(),
  );
}

/** Each day's highest reading of one quota. */
export function dailyPeaks(samples: UsageSample[], quota: string, days: number[]): (number | undefined)[] {
  const peaks = days.map((): number | undefined => undefined);
  for (const { time, used } of samples) {
    const index = days.findLastIndex((start) => start <= time);
    const value = used[quota];
    if (index >= 0 && value !== undefined) peaks[index] = Math.max(peaks[index] ?? 0, value);
  }
  return peaks;
}

/** Bars of 0 to 100, top row first. A reading of zero still shows, unlike a day without one. */
export function barRows(values: (number | undefined)[], rows: number, barWidth: number): string[] {
  const heights = values.map((value) => (value === undefined ? 0 : Math.max(1, Math.round((value / 100) * rows * 8))));
  return Array.from({ length: rows }, (_, row) =>
    heights
      .map((height) => EIGHTHS.charAt(Math.min(8, Math.max(0, height - (rows - 1 - row) * 8))).repeat(barWidth))
      .join(""),
  );
}
