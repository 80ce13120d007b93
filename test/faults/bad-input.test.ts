// One daemon with a small heap meets all of it, and must be the same daemon at the end.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import * as limits from "../../daemon/limits.ts";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import { socketPath } from "../../protocol/paths.ts";
import { type Files, PACKAGE_ROOT, Sandbox } from "../harness/index.ts";
import {
  addPlugins,
  askAbout,
  bashHook,
  GUARD,
  healthOf,
  hostContext,
  rawRequest,
  sendEvent,
  skill,
  startDaemon,
} from "./rig.ts";

const HEAP_MB = 96;
const MAX_RSS_BYTES = 400e6;
/** Unbounded work on any of these inputs would take minutes. The client also gives up on a daemon that is blocked. */
const QUICKLY = { timeout: 30_000 };

let sandbox: Sandbox;
let pid: number;

beforeAll(async () => {
  sandbox = new Sandbox();
  addPlugins(sandbox, { guard: GUARD });
  ({ pid } = await startDaemon(sandbox, { through: [process.execPath, `--max-old-space-size=${HEAP_MB}`] }));
});
afterEach(async () => {
  expect((await askAbout(sandbox, "forbidden", { neverStart: true })).block).toContain("GUARD-SAYS-NO");
  const health = await healthOf(sandbox);
  expect(health?.pid).toBe(pid);
  expect(health?.memoryBytes).toBeLessThan(MAX_RSS_BYTES);
});
afterAll(() => sandbox.dispose());

describe("in a plugin", QUICKLY, () => {
  let count = 0;

  /** Loads the files beside a good skill, which must survive them. Returns the diagnostics. */
  async function load(files: Files, prepare?: (path: (name: string) => string) => void) {
    const name = `bad${count++}`;
    addPlugins(sandbox, { guard: GUARD, [name]: { "skills/good/SKILL.md": skill("good"), ...files } });
    prepare?.((relative) => {
      const path = join(sandbox.root, "plugins", name, relative);
      mkdirSync(dirname(path), { recursive: true });
      return path;
    });
    const request = { context: hostContext(sandbox) };
    const index = await fetchIndex(sandbox.client(), request.context, { neverStart: true });
    expect(index.skills.map((one) => one.name)).toContain("good");
    const { plugins } = await sandbox.client().call("plugins", request, { neverStart: true });
    const { diagnostics, components } = plugins.find(({ id }) => id === `${name}@test`)!;
    return { said: diagnostics.map(({ file, message }) => `${file}: ${message}`).join("\n"), ...components };
  }

  test("symlink loops", async () => {
    const { commands, skills } = await load({ "commands/one.md": "One" }, (path) => {
      for (const link of ["commands/a", "commands/b", "skills/good/up", "agents/here"]) symlinkSync(".", path(link));
      symlinkSync("self.md", path("commands/self.md"));
      symlinkSync("SKILL.md", path("skills/loop/SKILL.md"));
    });
    expect([commands.length, skills.length]).toEqual([1, 1]);
  });

  test("a FIFO named SKILL.md", async () => {
    const { said, skills } = await load({}, (path) =>
      execFileSync("mkfifo", ["skills/pipe/SKILL.md", "skills/good/asset", "hooks/hooks.json"].map(path)),
    );
    expect(said).toContain("skills/pipe/SKILL.md: Is not a regular file.");
    expect(said).toContain("hooks/hooks.json: Is not a regular file.");
    expect(skills).toHaveLength(1);
  });

  test("a huge file", async () => {
    const { said } = await load({ "commands/huge.md": "" }, (path) => truncateSync(path("commands/huge.md"), 2 ** 32));
    expect(said).toContain("huge.md: Is larger than 8 MiB.");
  });

  test("huge frontmatter", async () => {
    expect((await load({ "commands/a.md": skill("a", "key: value\n".repeat(100_000)) })).said).toContain("64 KiB");
  });

  test("a YAML alias bomb", async () => {
    const levels = Array.from({ length: 30 }, (_, at) => `l${at + 1}:\n  &l${at + 1} [${Array(9).fill(`*l${at}`)}]\n`);
    const { said } = await load({ "commands/bomb.md": skill("bomb", `l0:\n  &l0 [x]\n${levels.join("")}`) });
    expect(said).toMatch(/bomb\.md: .*alias count/);
  });

  test("deep YAML, and YAML that holds itself", async () => {
    const { said } = await load({
      "commands/deep.md": skill("deep", `key:\n  ${"[".repeat(30_000)}${"]".repeat(30_000)}\n`),
      "agents/cycle.md": skill("cycle", "hooks:\n  &h\n  PreToolUse: [*h]\ntools:\n  &t [*t]\nmodel:\n  &m [*m]\n"),
    });
    expect(said).toContain("deep.md: ");
  });

  test("deep JSON", async () => {
    const { said } = await load({ ".mcp.json": `{"a":${"[".repeat(1e6)}${"]".repeat(1e6)}}` });
    expect(said).toContain(".mcp.json: Nests deeper than 64 levels.");
  });

  test("a matcher that backtracks without bound", async () => {
    const { said, hooks } = await load({ "hooks/hooks.json": bashHook("exit 2", "^(\\w+)+$") });
    expect([said, hooks]).toEqual([expect.stringContaining("takes over 50 ms"), []]);
  });

  test("a matcher that does so only on a later tool's name", async () => {
    await load({ "hooks/hooks.json": bashHook("exit 2", "(z+)+y") });
    const call = { id: "c", tool: `server_${"z".repeat(60)}`, input: {} };
    const outcome = await sendEvent(
      sandbox.client(),
      hostContext(sandbox),
      { type: "beforeTool", call },
      { neverStart: true },
    );
    expect(outcome.block).toBeUndefined();
  });

  test("a hook that writes without end", async () => {
    await load({ "hooks/hooks.json": bashHook("yes") });
    const notices: unknown[] = [];
    await askAbout(sandbox, "ls", { neverStart: true, onPush: (push) => notices.push(push) });
    expect(JSON.stringify(notices)).toContain("wrote more than 64 MiB");
    addPlugins(sandbox, { guard: GUARD });
  });
});

describe("in a request", QUICKLY, () => {
  const post = (path: string, body: string, headers: object = {}) =>
    rawRequest(
      {
        socketPath: socketPath(sandbox.env),
        method: "POST",
        path,
        headers: { "content-type": "application/json", ...headers },
      },
      body,
    );

  test.each([
    ["broken JSON", "/rpc/index", '{"context": ', 400, "The request is not valid JSON."],
    ["deep JSON", "/rpc/index", "[".repeat(5e6), 400, "The request nests deeper than 256 levels."],
    ["a missing field", "/rpc/event", "{}", 400, "Bad event request"],
    ["a relative directory", "/rpc/index", '{"context":{"directory":".","env":{}}}', 400, "must be an absolute path"],
    ["an unknown route", "/rpc/constructor", "{}", 404, "There is no route POST /rpc/constructor."],
  ])("%s", async (_, path, body, status, message) => {
    const reply = await post(path, body);
    expect([reply.status, JSON.parse(reply.body).error]).toEqual([status, expect.stringContaining(message)]);
  });

  test("brackets and quotes in a string are no depth", async () => {
    expect((await askAbout(sandbox, `\\"${"[".repeat(1000)} forbidden \\`)).block).toContain("GUARD-SAYS-NO");
  });

  test("a length past the limit is refused before the body is read", async () => {
    const reply = await post("/rpc/index", "{", { "content-length": 2 ** 33 });
    expect([reply.status, reply.body]).toEqual([413, expect.stringContaining("larger than 128 MiB")]);
  });

  test("a client is told that its request is too large", async () => {
    const refusal = askAbout(sandbox, "x".repeat(limits.MAX_REQUEST_BYTES), { neverStart: true });
    await expect(refusal).rejects.toMatchObject({ kind: "refused", message: "The request is larger than 128 MiB." });
  });

  test("bytes that are not HTTP", async () => {
    expect(await text(connect(socketPath(sandbox.env)).end("\0\xff nonsense\r\n\r\n"))).toContain("400 Bad Request");
  });
});

test("the docs state every limit", () => {
  const docs = readFileSync(join(PACKAGE_ROOT, "docs/security.md"), "utf8");
  const row = (name: string) => docs.split("\n").find((line) => line.includes(`\`${name}\``));
  for (const [name, value] of Object.entries(limits)) {
    const size = value >= 2 ** 20 ? `${value / 2 ** 20} MiB` : `${value / 1024} KiB`;
    expect(row(name), name).toContain(`| ${name.endsWith("BYTES") ? size : value.toLocaleString("en-US")} `);
  }
});
