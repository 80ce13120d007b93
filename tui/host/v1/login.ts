import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, xdgHome } from "../../../protocol/paths.ts";
import type { Login } from "../host.ts";

interface StoredLogin extends Omit<Login, "token"> {
  type: string;
  access: string;
}

export async function readLogin(env: Environment, provider: string): Promise<Login | undefined> {
  const file = join(xdgHome(env, "DATA"), "opencode/auth.json");
  let stored: StoredLogin | undefined;
  try {
    const logins = JSON.parse(env.OPENCODE_AUTH_CONTENT || (await readFile(file, "utf8")));
    stored = logins[provider] ?? (provider === "openai" ? logins.codex : undefined);
  } catch {
    // The host, too, takes a missing or broken file for no login. A parse error could quote a token.
    return undefined;
  }
  if (stored?.type !== "oauth") return undefined;
  const { access, expires, accountId, enterpriseUrl } = stored;
  return { token: access, expires, accountId, enterpriseUrl };
}
