import { type Fields, fieldsOf, numberOf, type Provider, type Quota, stringOf, timeOf } from "./provider.ts";

const NAMES = { premium_interactions: "Premium", chat: "Chat", completions: "Completions" };

function counted(total: number, left: number): Pick<Quota, "used" | "detail"> {
  const used = Math.max(0, total - left);
  return { used: (used / total) * 100, detail: `${Math.round(used).toLocaleString()} of ${total.toLocaleString()}` };
}

function fromSnapshot(snapshot: Fields): Omit<Quota, "name"> | undefined {
  if (snapshot.unlimited === true) return {};
  const total = numberOf(snapshot.entitlement);
  const left = numberOf(snapshot.quota_remaining) ?? numberOf(snapshot.remaining);
  const percentLeft = numberOf(snapshot.percent_remaining);
  // Under token billing a snapshot is all zeroes, which is no quota rather than a spent one.
  if (total !== undefined && total <= 0) return undefined;
  if (total !== undefined && left !== undefined) {
    // Overage shows as a negative remainder, or as a count beside a remainder of zero.
    return counted(total, Math.min(left, left > 0 ? left : -(numberOf(snapshot.overage_count) ?? 0)));
  }
  return percentLeft === undefined ? undefined : { used: Math.max(0, 100 - percentLeft) };
}

function fromFreePlan(reply: Fields, key: string): Omit<Quota, "name"> | undefined {
  const total = numberOf(fieldsOf(reply.monthly_quotas)[key]) ?? 0;
  const left = numberOf(fieldsOf(reply.limited_user_quotas)[key]);
  return total > 0 && left !== undefined ? counted(total, left) : undefined;
}

export const copilot: Provider = {
  key: "copilot",
  title: "Copilot",
  login: "github-copilot",
  urls({ enterpriseUrl }) {
    const domain = enterpriseUrl ? new URL(`https://${enterpriseUrl.replace(/^https?:\/\//, "")}`).host : "github.com";
    return [`https://api.${domain}/copilot_internal/user`];
  },
  headers: () => ({ "x-github-api-version": "2025-04-01" }),
  parse(reply) {
    const planReset =
      timeOf(reply.quota_reset_date_utc) ?? timeOf(reply.quota_reset_date) ?? timeOf(reply.limited_user_reset_date);
    const quotas = Object.entries(NAMES).flatMap(([key, name]): Quota[] => {
      const snapshot = fieldsOf(fieldsOf(reply.quota_snapshots)[key]);
      const quota = fromSnapshot(snapshot) ?? fromFreePlan(reply, key);
      return quota ? [{ name, ...quota, resetsAt: timeOf(snapshot.quota_reset_at) ?? planReset }] : [];
    });
    return { plan: stringOf(reply.copilot_plan), quotas, notes: reply.token_based_billing ? ["Billed by tokens"] : [] };
  },
};
