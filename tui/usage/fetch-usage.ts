// The only place where a token is used. It goes to its own provider, and into no message.
import type { Environment } from "../../protocol/paths.ts";
import type { Login } from "../host/host.ts";
import { clip } from "../shared/text.ts";
import { type Fields, fieldsOf, type Provider, type Reading, stringOf } from "./provider.ts";

const DEADLINE_MS = 15_000;
const MESSAGE_COLUMNS = 160;

/** `OCB_USAGE_ORIGIN` puts a stand-in in the providers' place, and only one on this machine. */
function target(url: string, { OCB_USAGE_ORIGIN: origin }: Environment): string {
  if (!origin) return url;
  if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(origin)) throw new Error("OCB_USAGE_ORIGIN must be http://127.0.0.1:PORT.");
  return url.replace("https:/", origin);
}

async function get(url: string, headers: Record<string, string>): Promise<{ status: number; body?: Fields }> {
  try {
    // A redirect would carry the token elsewhere.
    const response = await fetch(url, { headers, redirect: "manual", signal: AbortSignal.timeout(DEADLINE_MS) });
    const body: unknown = await response.json().catch(() => undefined);
    return { status: response.status, body: body && typeof body === "object" ? fieldsOf(body) : undefined };
  } catch {
    // The cause is dropped, since one about a header quotes the token.
    throw new Error(`${new URL(url).host} did not answer.`);
  }
}

export async function fetchUsage(provider: Provider, login: Login, env: Environment): Promise<Reading> {
  // Refresh tokens are single-use, so a refresh from here would log the host out.
  if (login.expires > 0 && login.expires < Date.now())
    throw new Error("The login has expired. OpenCode renews it at its next use.");
  const headers = {
    authorization: `Bearer ${login.token}`,
    accept: "application/json",
    "user-agent": "ocb",
    ...provider.headers(login),
  };
  let reply: Awaited<ReturnType<typeof get>> = { status: 404 };
  for (const url of provider.urls(login)) {
    if (reply.status === 403 || reply.status === 404) reply = await get(target(url, env), headers);
  }
  const { status, body } = reply;
  if (status >= 300) {
    const message = stringOf(body?.message) ?? stringOf(body?.detail) ?? stringOf(fieldsOf(body?.error).message);
    throw new Error(
      clip(`HTTP ${status}${message ? `: ${message.replaceAll(login.token, "…")}` : ""}`, MESSAGE_COLUMNS),
    );
  }
  if (!body) throw new Error("The reply is not a JSON object.");
  return provider.parse(body, Date.now());
}
