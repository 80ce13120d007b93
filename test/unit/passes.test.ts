// A pass may cover only calls that the daemon would have let through without a word.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { serveEvent } from "../../daemon/sessions/events.ts";
import { READABLE_ROOT_PERMISSION } from "../../protocol/host-names.ts";
import type { Outcome, ToolCall } from "../../protocol/session.ts";
import { Passes } from "../../shim/core/passes.ts";
import type { Session } from "../../shim/core/session.ts";
import { until } from "../harness/index.ts";
import { claudePlugin, SEED, USER_CONFIG, useTree } from "./tree.ts";

const tree = useTree();
const family = { invoked: [], spent: [], allowedTools: [], disallowedTools: [], shellEnv: {} };
const session = { family } as unknown as Session;

function setUp(host: "v1" | "v2", root: string) {
  const guard = { matcher: "Grep", hooks: [{ type: "command", command: "exit 2", if: "Grep(secret/**)" }] };
  tree.sandbox.write({
    ...claudePlugin(root, "p", { "commands/c.md": "C", "hooks/hooks.json": { hooks: { PreToolUse: [guard] } } }),
    [USER_CONFIG]: { extraPluginDirs: { "p@test": tree.at(root) } },
  });
  const rules = [
    { permission: "external_directory", pattern: "*", action: "ask" },
    { permission: READABLE_ROOT_PERMISSION, pattern: `${tree.at(root)}/*`, action: "allow" },
  ];
  const exchange = { ask: async ({ type }: any) => (type === "rules" ? rules : []), commit() {}, push() {} };
  const request = {
    context: { ...tree.sandbox.context(), host, options: {} },
    session: { id: "s", rootId: "s", revision: 1, continuations: 0, isContinued: false, ...family },
  };
  const passes = new Passes();
  async function ask(call: ToolCall) {
    const keep = passes.keeperFor(session, call);
    const event = { type: "beforeTool", call } as const;
    const { pass, ...outcome } = (await serveEvent({ ...request, event }, exchange as never)) as Outcome;
    keep(pass);
    return outcome;
  }
  // Files that were written a moment ago vouch for nothing.
  const isCoveredOnceAsked = async (call: ToolCall) => (await ask(call)) && passes.covers(session, call);
  return { ask, passes, isCoveredOnceAsked };
}

const callOf = (tool: string, path: string, program = "ls"): ToolCall => ({
  id: "c",
  tool,
  input: { filePath: path, path, command: `${program} ${path}` },
});

test.each(["v1", "v2"] as const)("on %s, whatever a pass covers needs no decision", async (host) => {
  const { ask, passes, isCoveredOnceAsked } = setUp(host, "home/plugin");
  await until(() => isCoveredOnceAsked(callOf("read", "file")));
  const start = fc.constantFrom("", "~/", "/", "../home/", `${tree.at("home")}/`, `${tree.sandbox.project}/`);
  const segments = fc.array(fc.constantFrom("..", ".", "", "plugin", "home", "secret", "x", "\n"), { maxLength: 4 });
  const path = fc.tuple(start, segments).map(([first, rest]) => first + rest.join("/"));
  const tool = fc.constantFrom("read", "write", "edit", "glob", "grep", "bash", "shell", "webfetch", "db_query");
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(tool, path, fc.constantFrom("ls", "rm", "true\ncp a"), async (...parts) => {
      const call = callOf(...parts);
      const isCovered = passes.covers(session, call);
      const outcome = JSON.parse(JSON.stringify(await ask(call)));
      if (isCovered) expect(outcome).toEqual({ isFinal: true });
      seen.add(isCovered ? "covered" : Object.keys(outcome).length > 1 ? "decided" : "asked");
    }),
    { ...SEED, numRuns: 1000 },
  );
  expect([...seen].sort()).toEqual(["asked", "covered", "decided"]);
});

test("a tool with a conditional hook gets no pass, nor does one that could reach a plugin inside the project", async () => {
  const { isCoveredOnceAsked } = setUp("v1", "project/plugin");
  await until(() => isCoveredOnceAsked(callOf("webfetch", "")));
  for (const tool of ["grep", "read", "task"]) expect(await isCoveredOnceAsked(callOf(tool, "file"))).toBe(false);
});

test("a pass lapses with any settings file, and with the session's agent", async () => {
  const { passes, isCoveredOnceAsked } = setUp("v1", "home/plugin");
  const call = callOf("read", join(tree.sandbox.project, "file"));
  await until(() => isCoveredOnceAsked(call));
  expect(passes.covers({ ...session, agent: "p:other" }, call)).toBe(false);
  tree.sandbox.write({ "project/.claude/settings.local.json": {} });
  expect(passes.covers(session, call)).toBe(false);
});
