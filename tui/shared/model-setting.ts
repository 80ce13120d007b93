import type { FeatureKey } from "../feature.ts";
import type { Model } from "../host/host.ts";

const ANSWER_DEADLINE_MS = 180_000;

export function parseModel(feature: FeatureKey, setting: string | undefined): { model: Model } | { problem: string } {
  const [, provider, id] = /^([^/\s]+)\/(\S+)$/.exec(setting?.trim() ?? "") ?? [];
  if (provider && id) return { model: { provider, id } };
  const fix = `Set plugins.${feature}.settings.model to provider/model in ocb.jsonc.`;
  return { problem: setting ? `"${setting}" names no model. ${fix}` : fix };
}

/** Ends a model request at the deadline, or sooner when `cancel` does. */
export function answerDeadline(cancel: AbortSignal): AbortSignal {
  return AbortSignal.any([cancel, AbortSignal.timeout(ANSWER_DEADLINE_MS)]);
}
