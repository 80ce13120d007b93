// A loopback stand-in for both providers, and logins for it.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import type { TerminalRig } from "../harness/terminal-rig.ts";
import { V2Host } from "../harness/v2-host.ts";

export const COPILOT_PATH = "/api.github.com/copilot_internal/user";
export const CODEX_PATH = "/chatgpt.com/backend-api/wham/usage";

export interface UsageReply {
  status?: number;
  body: object | string;
  headers?: Record<string, string>;
}

export const COPILOT_REPLY = {
  copilot_plan: "individual",
  quota_reset_date_utc: "2099-02-01T00:00:00.000Z",
  quota_snapshots: {
    premium_interactions: { entitlement: 300, remaining: 174, percent_remaining: 58, unlimited: false },
    chat: { entitlement: 0, remaining: 0, percent_remaining: 100, unlimited: true },
  },
};

export const CODEX_REPLY = {
  plan_type: "plus",
  rate_limit: {
    primary_window: { used_percent: 12, limit_window_seconds: 18_000, reset_after_seconds: 900 },
    secondary_window: { used_percent: 76, limit_window_seconds: 604_800, reset_after_seconds: 200_000 },
  },
};

const LOGINS = {
  "github-copilot": { type: "oauth", access: "copilot-token", refresh: "copilot-refresh", expires: 0 },
  openai: { type: "oauth", access: "codex-token", refresh: "codex-refresh", expires: 4e12, accountId: "account-1" },
};

export class UsageServer {
  replies: Record<string, UsageReply> = {
    [COPILOT_PATH]: { body: COPILOT_REPLY },
    [CODEX_PATH]: { body: CODEX_REPLY },
  };
  requests: { path: string; headers: IncomingHttpHeaders }[] = [];

  private readonly server = createServer(({ url: path = "", headers }, response) => {
    this.requests.push({ path, headers });
    const reply = this.replies[path] ?? { status: 404, body: "" };
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  });

  /** Resolves to the variable that sends ocb here. */
  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return { OCB_USAGE_ORIGIN: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}` };
  }

  /** Starts, and gives the rig's host a login for each provider. */
  async serve({ kind, sandbox, model }: TerminalRig) {
    const env = await this.start();
    // Whatever the host itself would do with these logins ends here too.
    Object.assign(sandbox.env, env, { HTTPS_PROXY: env.OCB_USAGE_ORIGIN });
    if (kind === "v1") return sandbox.write({ "home/.local/share/opencode/auth.json": LOGINS });
    const host = await new V2Host(sandbox, model).start();
    for (const [integrationID, login] of Object.entries(LOGINS)) {
      const { accountId, ...tokens } = { accountId: undefined, ...login };
      await host.api("/api/credential", {
        integrationID,
        value: { ...tokens, methodID: "test", metadata: { accountID: accountId } },
      });
    }
    await host.stop();
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}
