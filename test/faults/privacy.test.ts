// Nothing crosses between clients, and nothing private is kept where it need not be.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import { socketPath } from "../../protocol/paths.ts";
import { createHost, OPENCODE_HOSTS, ScriptedModel } from "../harness/index.ts";
import { bash } from "../parity/hook-rig.ts";
import { guardedSandbox } from "./guarded-sandbox.ts";
import {
  addPlugins,
  bashHook,
  daemonPid,
  healthOf,
  hostContext,
  logOf,
  rawRequest,
  sendEvent,
  shellCall,
  skill,
  startDaemon,
} from "./rig.ts";

const TELL = 'echo "who=$WHO first=$ONLY_FIRST in=$PWD project=$CLAUDE_PROJECT_DIR." >&2; exit 2';

test("hosts with different environments share one daemon, and each one's hooks get its own", async () => {
  const sandbox = guardedSandbox();
  addPlugins(sandbox, { tell: { "hooks/hooks.json": bashHook(TELL) } });
  const model = await ScriptedModel.start();
  sandbox.configureOpenCode(model.url);
  const hosts = OPENCODE_HOSTS.map((kind) => createHost(kind, sandbox, model));
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => host.stop()));
    model.stop();
  });
  // Apart, because the two versions would migrate one database.
  const start = (at: number, env: object) =>
    hosts[at]!.start({ WHO: hosts[at]!.kind, XDG_DATA_HOME: join(sandbox.root, `data${at}`), ...env });
  await Promise.all([start(0, { ONLY_FIRST: "yes" }), start(1, {})]);

  const pids = new Set<number | undefined>();
  for (const host of [...hosts, ...hosts]) {
    const turn = await host.send("go", [bash("true")]);
    expect(turn.last.toolResults[0]).toContain(`who=${host.kind} first=${host.kind === "v1" ? "yes" : ""} in=`);
    pids.add((await healthOf(sandbox))?.pid);
  }
  expect([...pids]).toEqual([expect.any(Number)]);
});

test("20 projects at once each get their own plugins, directory and environment", async () => {
  const sandbox = guardedSandbox();
  const names = Array.from({ length: 20 }, (_, at) => `p${at}`);
  const server = { command: "server", env: { WHO: "${WHO}" } };
  const own = (name: string) => ({
    "commands/go.md": name,
    "hooks/hooks.json": bashHook(`echo ${name}-guard >&2; exit 2`),
  });
  addPlugins(
    sandbox,
    {
      tell: { "hooks/hooks.json": bashHook(TELL), ".mcp.json": { server } },
      ...Object.fromEntries(names.map((name) => [name, own(name)])),
    },
    { enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@test`, false])) },
  );
  const client = sandbox.client();
  const clients = names.flatMap((name) => {
    sandbox.write({ [`${name}/.agents/ocb.jsonc`]: { enabledPlugins: { [`${name}@test`]: true } } });
    const context = hostContext(sandbox, join(sandbox.root, name));
    return ["a", "b"].map((user) => ({ name, context: { ...context, env: { ...context.env, WHO: name + user } } }));
  });
  await Promise.all(
    clients.map(async ({ name, context }) => {
      const { directory, env } = context;
      const index = await fetchIndex(client, context);
      expect(index.commands.map((command) => command.name).sort()).toEqual(["go", `${name}:go`]);
      expect(index.servers).toMatchObject([{ environment: { WHO: env.WHO } }]);
      const { block } = await sendEvent(client, context, shellCall("true"), {}, env.WHO);
      expect(block?.match(/p\d+-guard/g)).toEqual([`${name}-guard`]);
      expect(block).toContain(`who=${env.WHO} first= in=${directory} project=${directory}.`);
    }),
  );
});

test.runIf(process.platform === "linux")("a daemon keeps nothing of the environment that started it", async () => {
  const sandbox = guardedSandbox(() => ({ API_TOKEN: "SECRET" }));
  expect(readFileSync(`/proc/${await daemonPid(sandbox)}/environ`, "utf8")).not.toContain("SECRET");
});

test("no secret reaches the log, a cache or a status reply", async () => {
  const sandbox = guardedSandbox(() => ({ TOKEN: "SECRET-env", BAD_URL: "SECRET-url" }));
  const model = await ScriptedModel.start();
  onTestFinished(() => model.stop());
  const headers = { Authorization: "Bearer ${TOKEN}", "X-Key": "SECRET-header" };
  const hooks = [
    { type: "command", command: 'cat >&2; echo "$TOKEN $CLAUDE_PLUGIN_OPTION_KEY" >&2; exit 1' },
    { type: "command", command: 'echo "{\\"hookSpecificOutput\\": $TOKEN"' },
    { type: "command", command: "${user_config.key}", args: [] },
    { type: "http", url: `${model.url}/hook`, headers, allowedEnvVars: ["TOKEN"] },
  ];
  const userConfig = { key: { type: "string", title: "Key", description: "A key", sensitive: true } };
  const leaky = {
    ".claude-plugin/plugin.json": { name: "leaky", userConfig },
    "hooks/hooks.json": {
      hooks: Object.fromEntries(["UserPromptSubmit", "PreToolUse", "PostToolUse"].map((event) => [event, [{ hooks }]])),
    },
    ".mcp.json": {
      local: {
        command: "server",
        args: ["${TOKEN}"],
        env: { A: "${TOKEN}", B: "SECRET-literal", C: "${user_config.key}" },
      },
      remote: { type: "http", url: "https://example.com/${TOKEN}", headers },
      broken: { type: "http", url: "${BAD_URL}", headers },
      mistyped: { type: "http", url: "https://example.com", headers: "SECRET-mistyped" },
    },
    "skills/lint/SKILL.md": `${skill("lint", "when_to_use: Always\n")} \${user_config.key} $ARGUMENTS`,
  };
  addPlugins(sandbox, { leaky }, { pluginOptions: { "leaky@test": { key: "SECRET-option" } } });
  await startDaemon(sandbox, { flags: ["--http-port", "0"] });

  const [client, context] = [sandbox.client(), hostContext(sandbox)];
  expect(JSON.stringify(await fetchIndex(client, context))).toContain("SECRET-env");
  const messages = [{ id: "m", role: "user", parts: [{ type: "text", text: "SECRET-prompt" }] }];
  const options = { onQuestion: async ({ type }: { type: string }) => (type === "transcript" ? messages : []) };
  const call = { id: "c", tool: "bash", input: { command: "echo SECRET-input" } };
  await sendEvent(client, context, { type: "prompt", text: "/leaky:lint SECRET-prompt" }, options);
  await sendEvent(client, context, { type: "beforeTool", call }, options);
  await sendEvent(
    client,
    context,
    { type: "afterTool", call, result: { text: "SECRET-output", isError: false } },
    options,
  );

  const socket = { socketPath: socketPath(sandbox.env) };
  const port = { host: "127.0.0.1", port: (await healthOf(sandbox))?.httpPort };
  const path = `/plugins?directory=${sandbox.project}`;
  const json = { ...socket, method: "POST", path: "/rpc/event", headers: { "content-type": "application/json" } };
  const replies = await Promise.all([
    ...[socket, port].flatMap((door) => [path, "/health"].map((one) => rawRequest({ ...door, path: one }))),
    rawRequest({ ...port, path, headers: { accept: "text/html" } }),
    rawRequest(json, '{"context": SECRET-broken'),
    rawRequest(json, JSON.stringify({ context, session: "SECRET-wrong", event: { type: "SECRET-type" } })),
    ...[["list"], ["show", "leaky@test"], ["sources"], ["doctor"]].map((args) => sandbox.ocb([...args, "--json"])),
  ]);
  const texts = replies.map((reply) => ("body" in reply ? reply.body : `${reply.stdout}${reply.stderr}`));
  expect(texts[0]).toContain('"outcome":"failed"');
  expect(logOf(sandbox)).toContain("A hook failed.");
  for (const text of texts) expect(text).not.toContain("SECRET");

  const written = readdirSync(sandbox.home, { recursive: true, encoding: "utf8" })
    .map((name) => join(sandbox.home, name))
    .filter((file) => statSync(file).isFile() && !file.endsWith("ocb.jsonc"));
  expect(written.some((file) => file.includes("/ocb/skills/"))).toBe(true);
  const holding = written.filter((file) => readFileSync(file).includes("SECRET"));
  expect(holding).toEqual([join(sandbox.home, ".cache/ocb/sessions/s/s.jsonl")]);
  expect(statSync(holding[0]!).mode & 0o777).toBe(0o600);
});
