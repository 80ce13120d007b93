// Token rates. While a reply streams only its text is known, so the live rate is an estimate.

export interface Sample {
  time: number;
  characters: number;
}

const CHARACTERS_PER_TOKEN = 4;
const WINDOW_MS = 5000;
/** Chunks that arrive in a burst say nothing about the rate. */
const LEAST_SPAN_MS = 250;

export function addSample(samples: Sample[], sample: Sample): Sample[] {
  return [...samples.filter(({ time }) => sample.time - time <= WINDOW_MS), sample];
}

/** The first chunk only starts the clock: nobody knows how long it took. */
export function liveRate([first, ...rest]: Sample[]): number | undefined {
  const span = (rest.at(-1)?.time ?? 0) - (first?.time ?? 0);
  if (span < LEAST_SPAN_MS) return undefined;
  return (rest.reduce((sum, { characters }) => sum + characters, 0) / CHARACTERS_PER_TOKEN / span) * 1000;
}

export function rateLabel(samples: Sample[], lastReply?: { tokens: number; ms: number }): string | undefined {
  const format = (rate: number): string =>
    `${rate.toLocaleString(undefined, { maximumFractionDigits: rate < 10 ? 1 : 0 })} tok/s`;
  const live = liveRate(samples);
  if (live !== undefined) return format(live);
  return lastReply?.tokens && lastReply.ms > 0 ? `${format((lastReply.tokens / lastReply.ms) * 1000)} avg` : undefined;
}
