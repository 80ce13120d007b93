import { duration } from "../shared/text.ts";
import { type Fields, fieldsOf, numberOf, type Provider, type Quota, stringOf, timeOf } from "./provider.ts";

const WINDOW_NAMES: Record<string, string> = { "5h": "5 hours", "1d": "Daily", "7d": "Weekly", "30d": "Monthly" };

function accountInToken(token: string): string | undefined {
  try {
    const claims = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
    return stringOf(claims["https://api.openai.com/auth"].chatgpt_account_id);
  } catch {
    // Not every token is a JWT with that claim, and the request may do without.
    return undefined;
  }
}

/** A window is named by its length: which one comes first differs between plans. */
function quotaOf(window: Fields, fallbackName: string, now: number): Quota[] {
  const used = numberOf(window.used_percent);
  if (used === undefined) return [];
  const seconds = numberOf(window.limit_window_seconds);
  const length = seconds ? duration(seconds * 1000) : fallbackName;
  const left = numberOf(window.reset_after_seconds);
  const resetsAt = timeOf(window.reset_at) ?? (left ? timeOf(now / 1000 + left) : undefined);
  return [{ name: WINDOW_NAMES[length] ?? length, used: Math.max(0, used), resetsAt }];
}

export const codex: Provider = {
  key: "codex",
  title: "Codex",
  login: "openai",
  urls: () => ["wham", "codex"].map((service) => `https://chatgpt.com/backend-api/${service}/usage`),
  headers({ token, accountId = accountInToken(token) }): Record<string, string> {
    return accountId ? { "chatgpt-account-id": accountId } : {};
  },
  parse(reply, now) {
    const limits = fieldsOf(reply.rate_limit);
    const credits = fieldsOf(reply.credits);
    const balance = credits.unlimited
      ? "unlimited"
      : credits.has_credits && numberOf(credits.balance)?.toLocaleString();
    return {
      plan: stringOf(reply.plan_type),
      quotas: [
        ...quotaOf(fieldsOf(limits.primary_window), "Primary", now),
        ...quotaOf(fieldsOf(limits.secondary_window), "Secondary", now),
      ],
      notes: [...(limits.limit_reached ? ["Limit reached"] : []), ...(balance ? [`Credits: ${balance}`] : [])],
    };
  },
};
