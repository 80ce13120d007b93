// Readings of a provider's quotas. Another tool may keep its own in the same file, and those are never touched.
import { join } from "node:path";
import { type UsageSample, usageSample } from "../../protocol/automation.ts";
import { type Environment, xdgHome } from "../../protocol/paths.ts";
import { editJson, readForEdit } from "../files/edit-json.ts";
import { type JsonObject, listOf } from "../files/json.ts";
import type { Handler } from "../server/exchange.ts";

const KEY = "ocbSamples";
const HOUR_MS = 3_600_000;
const KEPT_MS = 90 * 24 * HOUR_MS;

/** A file that holds no JSON object has no room for our key, so a second file stands beside it. */
function historyFile(env: Environment, provider: string): string {
  const stem = join(xdgHome(env, "DATA"), "opencode", `${provider}-usage-history`);
  try {
    readForEdit(`${stem}.json`);
    return `${stem}.json`;
  } catch {
    return `${stem}.ocb.json`;
  }
}

function samplesIn(history: JsonObject): UsageSample[] {
  const samples = listOf(history[KEY]).flatMap((sample) => usageSample.safeParse(sample).data ?? []);
  return samples.filter(({ time }) => time > Date.now() - KEPT_MS);
}

export const serveUsageHistory: Handler<"usageHistory"> = async ({ context, provider, sample }) => {
  const file = historyFile(context.env, provider);
  if (sample) {
    // One reading an hour bounds the file.
    const isOtherHour = ({ time }: UsageSample): boolean =>
      Math.floor(time / HOUR_MS) !== Math.floor(sample.time / HOUR_MS);
    await editJson(file, (history) => [{ path: [KEY], value: [...samplesIn(history).filter(isOtherHour), sample] }]);
  }
  return { samples: samplesIn(readForEdit(file).value) };
};
