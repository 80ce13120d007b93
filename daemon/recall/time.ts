import { z } from "zod";
import { UserError } from "../errors.ts";

const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
  mo: 30 * DAY_MS,
  y: 365 * DAY_MS,
};

/** Both ends are included. */
export interface Period {
  since: number;
  until: number;
}

/** The first and last millisecond that the text stands for. The daemon's time zone is not the user's, so UTC applies. */
function parseTime(name: string, text: string, now: number): [first: number, last: number] {
  const [, count, unit = ""] = /^(\d{1,6}(?:\.\d+)?) ?([a-z]+)$/.exec(text) ?? [];
  if (Object.hasOwn(UNIT_MS, unit)) {
    const time = Math.round(now - Number(count) * (UNIT_MS[unit] as number));
    return [time, time];
  }
  const [, date, clock, zone = "Z"] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  // Date.parse alone takes 30 February.
  const time = z.iso.date().safeParse(date).success ? Date.parse(`${date}T${clock ?? "00:00"}${zone}`) : Number.NaN;
  if (Number.isNaN(time)) {
    throw new UserError(
      `${name}: ${JSON.stringify(text)} is not a time. Use an ISO date (2026-03-14 or 2026-03-14T09:30Z), or a span back from now (30m, 12h, 7d, 2w, 3mo, 1y).`,
    );
  }
  return [time, clock ? time : time + DAY_MS - 1];
}

export function parsePeriod(input: { since?: string; until?: string }, now: number): Period {
  const since = input.since ? parseTime("since", input.since, now)[0] : Number.NEGATIVE_INFINITY;
  const until = input.until ? parseTime("until", input.until, now)[1] : Number.POSITIVE_INFINITY;
  if (since > until) {
    throw new UserError(`since (${input.since}) is later than until (${input.until}). Swap them, or leave one out.`);
  }
  return { since, until };
}
