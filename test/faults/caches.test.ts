// The cache of parsed plugins, and the index that was last built, only ever save time.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import { markdown, until } from "../harness/index.ts";
import { guardedSandbox } from "./guarded-sandbox.ts";
import { addPlugins, copyPackage, GUARD, hostContext } from "./rig.ts";

/** With the entry's text altered, so that an answer shows whether it came from there. */
async function withAlteredEntry() {
  const sandbox = guardedSandbox();
  addPlugins(sandbox, { guard: GUARD, plain: { "commands/c.md": markdown({ description: "PARSED" }, "Text") } });
  const directory = join(sandbox.home, ".cache/ocb/plugins");
  const description = async (ocb?: string) => {
    const args = ["list", "--json"];
    const { stdout } = await (ocb ? sandbox.run(process.execPath, [ocb, ...args]) : sandbox.ocb(args));
    return JSON.parse(stdout).plugins.find(({ id }: any) => id === "plain@test").components.commands[0].description;
  };
  expect(await description()).toBe("PARSED");
  const files = readdirSync(directory).map((name) => join(directory, name));
  expect(files.map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
  const file = files[0]!;
  writeFileSync(file, readFileSync(file, "latin1").replace("PARSED", "CACHED"), "latin1");
  return { sandbox, file, description };
}

test("a command and a new daemon both use an entry, until a file of the plugin changes", async () => {
  const { sandbox, file, description } = await withAlteredEntry();
  const inDaemon = async () => JSON.stringify((await fetchIndex(sandbox.client(), hostContext(sandbox))).commands);
  expect(await description()).toBe("CACHED");
  expect(await inDaemon()).toContain("CACHED");

  await sandbox.daemon(["stop"]);
  sandbox.write({ "plugins/plain/commands/c.md": markdown({ description: "EDITED" }, "Text") });
  expect(await inDaemon()).toContain("EDITED");
  await until(() => readFileSync(file).includes("EDITED"));
});

test("another build does not use it", async () => {
  const { sandbox, description } = await withAlteredEntry();
  expect(await description(copyPackage(join(sandbox.root, "newer"), 1000).ocb)).toBe("PARSED");
});

test("one that is cut short is replaced", async () => {
  const { file, description } = await withAlteredEntry();
  writeFileSync(file, readFileSync(file).subarray(0, 200));
  expect(await description()).toBe("PARSED");
  expect(readFileSync(file).includes("PARSED")).toBe(true);
});

test("a client that brings no index gets the current one, not the last that was built", async () => {
  const sandbox = guardedSandbox();
  const fetch = (held?: Awaited<ReturnType<typeof fetchIndex>>) =>
    fetchIndex(sandbox.client(), hostContext(sandbox), { held });
  const first = await fetch();
  expect(await fetch()).toEqual(first);
  expect(await fetch(first)).toBe(first);
  sandbox.write({ "plugins/guard/agents/é.md": markdown({ description: "Née 😀" }, "Prompt “ü” 😀") });
  const { agents, revision } = await fetch();
  expect(agents).toMatchObject([{ name: "guard:é", prompt: "Prompt “ü” 😀" }]);
  expect((await fetch(first)).revision).toBe(revision);
});
