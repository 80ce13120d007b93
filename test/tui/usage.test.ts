import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Login } from "../../tui/host/host.ts";
import { readLogin } from "../../tui/host/v1/login.ts";
import { barRows, dailyPeaks, lastDays } from "../../tui/usage/chart.ts";
import { codex } from "../../tui/usage/codex.ts";
import { copilot } from "../../tui/usage/copilot.ts";
import { fetchUsage } from "../../tui/usage/fetch-usage.ts";
import type { Provider } from "../../tui/usage/provider.ts";
import { CODEX_PATH, CODEX_REPLY, COPILOT_PATH, COPILOT_REPLY, type UsageReply, UsageServer } from "./usage-server.ts";

const server = new UsageServer();
let env: Record<string, string>;
beforeAll(async () => {
  env = await server.start();
});
afterAll(() => server.stop());

function read(provider: Provider, replies: Record<string, UsageReply>, login: Partial<Login> = {}) {
  Object.assign(server, { replies, requests: [] });
  return fetchUsage(provider, { token: "secret", expires: 0, ...login }, env);
}

const premium = (snapshot: object, rest = {}) => ({ quota_snapshots: { premium_interactions: snapshot }, ...rest });

describe("Copilot", () => {
  test.each<[string, object, object[]]>([
    [
      "a paid plan",
      COPILOT_REPLY,
      [{ name: "Premium", used: 42, detail: "126 of 300", resetsAt: Date.UTC(2099, 1) }, { name: "Chat" }],
    ],
    ["a fractional remainder", premium({ entitlement: 200, remaining: 87, quota_remaining: 87.5 }), [{ used: 56.25 }]],
    [
      "a negative remainder",
      premium({ entitlement: 100, remaining: -20, overage_count: 20 }),
      [{ used: 120, detail: "120 of 100" }],
    ],
    ["overage as a count", premium({ entitlement: 100, remaining: 0, overage_count: 5 }), [{ used: 105 }]],
    ["a percentage alone", premium({ percent_remaining: 25 }), [{ used: 75 }]],
    [
      "a reset at 0",
      premium({ percent_remaining: 25, quota_reset_at: 0 }, { quota_reset_date: "2099-03-01" }),
      [{ resetsAt: Date.UTC(2099, 2) }],
    ],
    [
      "zeroes under token billing",
      premium({ entitlement: 0, remaining: 0, percent_remaining: 0 }, { token_based_billing: true }),
      [],
    ],
    ["no snapshot", { token_based_billing: true }, []],
    [
      "a free plan",
      { limited_user_quotas: { chat: 40 }, monthly_quotas: { chat: 50 }, limited_user_reset_date: "2099-04-01" },
      [{ name: "Chat", used: 20, resetsAt: Date.UTC(2099, 3) }],
    ],
  ])("%s", async (_, body, quotas) => {
    expect((await read(copilot, { [COPILOT_PATH]: { body } })).quotas).toMatchObject(quotas);
  });

  test("an enterprise token goes to the enterprise", async () => {
    const path = "/api.acme.example/copilot_internal/user";
    await read(copilot, { [path]: { body: {} } }, { enterpriseUrl: "https://acme.example/" });
    expect(server.requests).toMatchObject([
      { path, headers: { authorization: "Bearer secret", "x-github-api-version": "2025-04-01" } },
    ]);
  });
});

describe("Codex", () => {
  const window = (limit_window_seconds: number) => ({ used_percent: 5, limit_window_seconds, reset_at: 4e9 });
  test.each<[string, object, object]>([
    [
      "two windows",
      CODEX_REPLY,
      {
        plan: "plus",
        quotas: [
          { name: "5 hours", used: 12 },
          { name: "Weekly", used: 76 },
        ],
      },
    ],
    [
      "a weekly window first",
      { rate_limit: { primary_window: window(604_800), secondary_window: null } },
      { quotas: [{ name: "Weekly", resetsAt: 4e12 }] },
    ],
    ["a monthly window", { rate_limit: { primary_window: window(2_628_000) } }, { quotas: [{ name: "Monthly" }] }],
    ["no limits", { rate_limit: null, credits: { unlimited: true } }, { quotas: [], notes: ["Credits: unlimited"] }],
    [
      "a reached limit",
      { rate_limit: { limit_reached: true }, credits: { has_credits: true, balance: "12" } },
      { notes: ["Limit reached", "Credits: 12"] },
    ],
  ])("%s", async (_, body, reading) => {
    expect(await read(codex, { [CODEX_PATH]: { body } })).toMatchObject(reading);
  });

  test("a 403 leads to the second address, and the account comes from the token", async () => {
    const claims = { "https://api.openai.com/auth": { chatgpt_account_id: "from-token" } };
    const token = `header.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;
    const replies = {
      [CODEX_PATH]: { status: 403, body: "<html>" },
      "/chatgpt.com/backend-api/codex/usage": { body: CODEX_REPLY },
    };
    expect((await read(codex, replies, { token })).plan).toBe("plus");
    expect(server.requests.map(({ headers }) => headers["chatgpt-account-id"])).toEqual(["from-token", "from-token"]);
  });

  test("an expired token is not sent", async () => {
    await expect(read(codex, {}, { expires: 1 })).rejects.toThrow("The login has expired");
    expect(server.requests).toEqual([]);
  });
});

test.each<[UsageReply, string]>([
  [{ status: 401, body: { message: "Bad credentials: secret" } }, "HTTP 401: Bad credentials: …"],
  [{ status: 502, body: "<html>Bad gateway</html>" }, "HTTP 502"],
  [{ status: 302, body: "", headers: { location: "/elsewhere" } }, "HTTP 302"],
  [{ body: '{"quota' }, "The reply is not a JSON object."],
  [{ body: "null" }, "The reply is not a JSON object."],
])("the reply %j is an error", async (reply, message) => {
  await expect(read(copilot, { [COPILOT_PATH]: reply })).rejects.toThrow(new Error(message));
  expect(server.requests).toHaveLength(1);
});

test("a stand-in must be on loopback", async () => {
  const fetched = fetchUsage(
    copilot,
    { token: "secret", expires: 0 },
    { OCB_USAGE_ORIGIN: `${env.OCB_USAGE_ORIGIN}/path` },
  );
  await expect(fetched).rejects.toThrow("OCB_USAGE_ORIGIN must be http://127.0.0.1:PORT.");
});

test("whatever a field holds, a quota is a finite percentage", () => {
  const fields = (names: string) =>
    fc.dictionary(fc.constantFrom(...names.split(" ")), fc.oneof(fc.integer(), fc.jsonValue({ maxDepth: 1 })));
  const snapshot = fields("entitlement remaining percent_remaining overage_count quota_reset_at");
  const window = fields("used_percent limit_window_seconds reset_at reset_after_seconds");
  const property = fc.property(snapshot, window, (a, b) => {
    const quotas = [
      ...copilot.parse(premium(a), 0).quotas,
      ...codex.parse({ rate_limit: { primary_window: b } }, 0).quotas,
    ];
    for (const { used = 0, resetsAt = 0 } of quotas) expect(used >= 0 && Number.isFinite(used + resetsAt)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['{"codex":{"type":"oauth","access":"old","expires":5}}', { token: "old", expires: 5 }],
  ['{"openai":{"type":"api","key":"k"}}', undefined],
  ['{"openai":', undefined],
])("1.x's logins %s", async (OPENCODE_AUTH_CONTENT, login) => {
  expect(await readLogin({ HOME: "/nonexistent", OPENCODE_AUTH_CONTENT }, "openai")).toEqual(login);
});

test("the chart shows each day's peak, and tells zero from no reading", () => {
  const days = lastDays(4, Date.UTC(2030, 5, 15));
  const samples = [
    [0, 100],
    [0, 10],
    [2, 0],
    [3, 75],
  ].map(([day, used]) => ({ time: days[day!]! + 1, used: { q: used! } }));
  expect(barRows(dailyPeaks(samples, "q", days), 2, 1)).toEqual(["█  ▄", "█ ▁█"]);
});
