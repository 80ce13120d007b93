import type { RequestOptions } from "node:http";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findExecutable } from "../../daemon/setup/registration.ts";
import { socketPath } from "../../protocol/paths.ts";
import { addPlugins, askAbout, bashHook, GUARD, healthOf, rawRequest, skill } from "../faults/rig.ts";
import { Sandbox } from "../harness/index.ts";

const MARKUP = `</title><script>document.title="PWNED"</script><img src=x onerror='document.title="PWNED"'>`;

const chromium = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => findExecutable(name, (process.env.PATH ?? "").split(delimiter)))
  .find(Boolean);

let sandbox: Sandbox;
let port: number;
let path: string;
const get = (target: string, options: RequestOptions = {}) =>
  rawRequest({ host: "127.0.0.1", port, path: target, ...options });

beforeAll(async () => {
  sandbox = new Sandbox();
  const odd = {
    ".claude-plugin/plugin.json": { name: "odd", description: MARKUP, version: "<b>1</b>" },
    "skills/lint/SKILL.md": skill("lint"),
    "commands/<i>.md": `---\ndescription: ${JSON.stringify(MARKUP)}\n---\nBody`,
    "hooks/hooks.json": bashHook("true", "<u>"),
    ".mcp.json": "{",
  };
  addPlugins(sandbox, { guard: GUARD, odd, unused: {} }, { enabledPlugins: { "unused@test": false } });
  const { stdout } = await sandbox.daemon(["start", "--detach", "--http-port", "0"]);
  port = Number(/127\.0\.0\.1:(\d+)/.exec(stdout)![1]);
  path = `/plugins?directory=${sandbox.project}`;
  await askAbout(sandbox, "forbidden");
});
afterAll(() => sandbox.dispose());

test("a program gets what `ocb list --json` prints, on the port and on the socket", async () => {
  const listed = JSON.parse((await sandbox.ocb(["list", "--json"])).stdout);
  expect(listed.plugins).toHaveLength(3);
  expect(JSON.parse((await get(path)).body)).toEqual(listed);
  expect(JSON.parse((await rawRequest({ socketPath: socketPath(sandbox.env), path })).body)).toEqual(listed);
  expect(JSON.parse((await get("/plugins")).body)).toEqual({ projects: [sandbox.project] });
});

test("a directory that no client has open is unknown, whether it exists or not", async () => {
  const closed = sandbox.addProject("closed");
  const onSocket = await rawRequest({ socketPath: socketPath(sandbox.env), path: `/plugins?directory=${closed}` });
  expect(onSocket.status).toBe(200);
  for (const directory of [closed, join(sandbox.root, "missing")]) {
    const { status, body } = await get(`/plugins?directory=${directory}`);
    expect([status, JSON.parse(body)]).toEqual([404, { error: "No client has that directory open." }]);
  }
  expect((await get("/plugins?directory=relative")).status).toBe(400);
});

test("a foreign Host or Origin is refused", async () => {
  const statusWith = async (headers: Record<string, string>) => (await get(path, { headers })).status;
  for (const host of [`example.com:${port}`, `127.0.0.1.example.com:${port}`, "127.0.0.1", `localhost:${port + 1}`])
    expect(await statusWith({ host }), host).toBe(403);
  for (const origin of ["https://example.com", "null", `http://127.0.0.1:${port + 1}`])
    expect(await statusWith({ origin }), origin).toBe(403);
  expect(await statusWith({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
});

test("nothing with an effect is served", async () => {
  expect((await get("/rpc/health", { method: "POST" })).status).toBe(405);
  expect((await get("/rpc/health")).status).toBe(404);
});

test.runIf(process.platform === "linux")("the port listens on 127.0.0.1 alone", () => {
  const listening = new RegExp(`\\w+(?=:${port.toString(16).padStart(4, "0")} \\w+:0000 0A)`, "gi");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter((table) => sandbox.exists(table));
  expect(tables.flatMap((table) => sandbox.read(table).match(listening) ?? [])).toEqual(["0100007F"]);
});

test.runIf(chromium)("a browser gets a page on which a plugin's text stays text", async () => {
  const flags =
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const url = `http://127.0.0.1:${port}${path}`;
  const { stdout: page } = await sandbox.run(chromium!, [...flags.split(" "), ...asRoot, "--dump-dom", url]);
  expect(page).toContain(`<title>ocb: ${sandbox.project}</title>`);
  expect(page).not.toMatch(/<(script|img|link|b|i|u)\b/);
  const text = page.replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");
  expect(text).toContain('&lt;script&gt;document.title="PWNED"&lt;/script&gt;');
  expect(text).toMatch(/2 of 3 plugins on\. Listings and tools add [\d,]+ bytes/);
  expect(text).toMatch(/guard@test on 1 command · 1 hook · \d+ prompt bytes/);
  expect(text).toMatch(/guard:PreToolUse\S* [\d,]+ ms [\d,]+ ms blocked/);
  expect(text).toContain("error Is not valid JSON");
  expect(text).toContain("unused@test off:");
  const { headers } = await get(path, { headers: { accept: "text/html" } });
  expect(headers["content-security-policy"]).toContain("default-src 'none'");
});

describe("the option", () => {
  test("is checked, and a port in use is named", async () => {
    expect((await sandbox.daemon(["start", "--http-port", "http"])).stderr).toContain("Give a number from 0 to 65535");
    const env = { OCB_SOCKET: join(sandbox.root, "other/s") };
    const { exitCode, stderr } = await sandbox.daemon(["start", "--http-port", String(port)], { env });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`Port ${port} cannot be opened (EADDRINUSE)`)]);
  });

  test("lasts through a restart, and is off unless given", async () => {
    expect((await sandbox.daemon(["restart"])).stdout).toContain(`http://127.0.0.1:${port}/plugins`);
    await sandbox.daemon(["stop"]);
    await sandbox.daemon(["start", "--detach"]);
    expect(await healthOf(sandbox)).not.toHaveProperty("httpPort");
  });
});
