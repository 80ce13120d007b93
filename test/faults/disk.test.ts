// What the machine can run out of. Each case takes it from one daemon alone, in namespaces of that daemon's own.

import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../protocol/client.ts";
import { fetchIndex } from "../../protocol/fetch-index.ts";
import { guardsPath, socketPath } from "../../protocol/paths.ts";
import { isRunning, type Sandbox, until } from "../harness/index.ts";
import { guardedSandbox } from "./guarded-sandbox.ts";
import {
  addDraft,
  addPlugins,
  askAbout,
  bashHook,
  drafts,
  GUARD,
  hostContext,
  logOf,
  skill,
  startDaemon,
  succeeds,
} from "./rig.ts";

const UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"];
const inNamespace = test.runIf(succeeds("unshare", ...UNSHARE.slice(1), "mount", "-t", "tmpfs", "none", "/mnt"));

const startAfter = (sandbox: Sandbox, script: string) =>
  startDaemon(sandbox, { through: [...UNSHARE, "sh", "-ec", `${script}\nexec "$@"`, "sh", process.execPath] });

/** `when_to_use` is unknown to 1.x, so it gets a copy of the skill. */
const COPIED_SKILL = { ...GUARD, "skills/lint/SKILL.md": skill("lint", "when_to_use: Always\n") };

const transcript = [{ id: "m", role: "user", parts: [{ type: "text", text: "Hello" }] }];
const withTranscript = { neverStart: true, onQuestion: async () => transcript };

inNamespace("on a full disk the daemon starts and guards, refuses to lose a draft, and recovers", async () => {
  const sandbox = guardedSandbox((root) => ({
    ...Object.fromEntries(["CACHE", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, join(root, "disk", kind)])),
    OCB_SOCKET: join(root, "disk/run/s"),
  }));
  addPlugins(sandbox, { guard: COPIED_SKILL });
  const disk = join(sandbox.root, "disk");
  mkdirSync(disk);
  const { pid } = await startAfter(
    sandbox,
    `mount -t tmpfs -o size=1m none ${disk}; cat /dev/zero > ${disk}/fill || true`,
  );
  onTestFinished(() => void process.kill(pid));
  const inside = (path: string) => `/proc/${pid}/root${disk}/${path}`;
  const client = createClient({ ...sandbox.env, OCB_SOCKET: inside("run/s"), OCB_NODE: "/none" });
  const expectWorking = async () => {
    expect((await askAbout(sandbox, "forbidden", withTranscript, client)).block).toContain("GUARD-SAYS-NO");
    const index = await fetchIndex(client, hostContext(sandbox));
    expect(index.commands.map(({ name }) => name)).toContain("guard:greet");
  };
  await expectWorking();
  await expect(addDraft(sandbox, "never stored", client)).rejects.toThrow("disk is full");

  rmSync(inside("fill"));
  await addDraft(sandbox, "first", client);
  expect(() => writeFileSync(inside("fill"), Buffer.alloc(2 ** 21))).toThrow("ENOSPC");
  await expectWorking();
  await expect(addDraft(sandbox, "refused", client)).rejects.toThrow("disk is full");
  expect(await drafts(sandbox, client)).toEqual(["first"]);

  rmSync(inside("fill"));
  await addDraft(sandbox, "second", client);
  expect(await drafts(sandbox, client)).toEqual(["first", "second"]);
  sandbox.write({ "plugins/guard/hooks/hooks.json": "{" });
  await expectWorking();
  expect(readFileSync(inside("STATE/ocb/daemon.log"), "utf8")).toContain("Its last good version stays in force");
});

inNamespace("with a read-only cache, guards run, long output arrives, and a skill is still offered", async () => {
  const sandbox = guardedSandbox();
  const wordy = { "hooks/hooks.json": bashHook("yes LONG-REASON | head -2000 >&2; exit 2") };
  addPlugins(sandbox, { guard: COPIED_SKILL, wordy });
  mkdirSync(join(sandbox.home, ".cache"));
  await startAfter(sandbox, 'mount -t tmpfs -o ro none "$HOME/.cache"');
  const { block } = await askAbout(sandbox, "forbidden", withTranscript);
  expect(block).toMatch(/GUARD-SAYS-NO.*LONG-REASON.*\[The rest is cut.\]/s);
  const index = await fetchIndex(sandbox.client(), hostContext(sandbox));
  expect(index.catalogue).toContain("The skill tool also loads lint");
  expect(logOf(sandbox)).toContain("Could not copy a skill.");
});

inNamespace("with no inotify watches left, changes still count and a lost socket is noticed", async () => {
  const sandbox = guardedSandbox();
  const { pid } = await startAfter(sandbox, "echo 0 > /proc/sys/user/max_inotify_watches");
  const context = hostContext(sandbox);
  await sandbox.client().call("watch", { context, role: "shim" });
  await until(() => logOf(sandbox).includes("Not every change will be announced"));
  sandbox.write({
    "plugins/guard/hooks/hooks.json": bashHook("echo NEW-GUARD >&2; exit 2"),
    "plugins/guard/commands/added.md": "Added",
  });
  expect((await askAbout(sandbox, "ls", { neverStart: true })).block).toContain("NEW-GUARD");
  const { commands } = await fetchIndex(sandbox.client(), context, { neverStart: true });
  expect(commands.map(({ name }) => name)).toContain("guard:added");
  rmSync(socketPath(sandbox.env));
  await until(() => !isRunning(pid));
  expect(logOf(sandbox)).toContain("its socket was removed");
});

test("a plugin that keeps vanishing while it is read fails no request", async () => {
  const sandbox = guardedSandbox();
  addPlugins(sandbox, { guard: GUARD, restless: COPIED_SKILL });
  const [client, context] = [sandbox.client(), hostContext(sandbox)];
  await client.call("watch", { context, role: "shim" });
  const script = "const names = ['away', 'restless']; setInterval(() => fs.renameSync(...names.reverse()), 1)";
  const mover = sandbox.run(process.execPath, ["-e", script], { cwd: join(sandbox.root, "plugins"), timeout: 60_000 });
  onTestFinished(() => void mover.kill());
  await until(() => sandbox.exists("plugins/away"));
  for (let round = 0; round < 100; round++) {
    const { commands } = await fetchIndex(client, context);
    expect(commands.map(({ name }) => name)).toContain("guard:greet");
  }
  expect(logOf(sandbox).match(/"level":50.*/g)).toBeNull();
});

test("a flood of changes in a watched folder silences no request, and later changes are still announced", async () => {
  const sandbox = guardedSandbox();
  sandbox.write({ "project/away": "" });
  const [client, context] = [sandbox.client(), hostContext(sandbox)];
  let announcements = 0;
  await client.call("watch", { context, role: "shim" }, { onPush: () => announcements++ });
  const changeIsAnnounced = async (name: string) => {
    const before = announcements;
    sandbox.write({ [`plugins/guard/commands/${name}.md`]: "Text" });
    await until(() => announcements > before);
  };
  await changeIsAnnounced("before");

  const script = "const names = ['back', 'away']; for (;;) fs.renameSync(...names.reverse())";
  const mover = sandbox.run(process.execPath, ["-e", script], { timeout: 60_000 });
  onTestFinished(() => void mover.kill());
  await until(() => sandbox.exists("project/back"));
  for (let round = 0; round < 20; round++)
    expect((await askAbout(sandbox, "forbidden", { neverStart: true })).block).toContain("GUARD-SAYS-NO");
  await changeIsAnnounced("during");
});

describe("damage", () => {
  test("caches that are overwritten or deleted are made again", async () => {
    const sandbox = guardedSandbox();
    addPlugins(sandbox, { guard: COPIED_SKILL });
    const guards = guardsPath(sandbox.env, sandbox.project);
    const cache = join(sandbox.home, ".cache/ocb");
    const expectRebuilt = async () => {
      const { skills } = await fetchIndex(sandbox.client(), hostContext(sandbox));
      expect(sandbox.read(join(skills[0]!.directory, "SKILL.md"))).toContain("About lint");
      expect(JSON.parse(sandbox.read(guards)).plugins).toMatchObject([{ plugin: "guard@test" }]);
      expect((await askAbout(sandbox, "forbidden", withTranscript)).block).toContain("GUARD-SAYS-NO");
      expect(sandbox.read(join(cache, "sessions/s/s.jsonl"))).toContain("Hello");
    };
    const overwrite = (isChosen: (file: string) => boolean) => {
      const files = readdirSync(cache, { recursive: true, encoding: "utf8" }).map((name) => join(cache, name));
      for (const file of [guards, ...files])
        if (statSync(file).isFile() && isChosen(file)) writeFileSync(file, "\0junk");
    };
    await expectRebuilt();
    for (const path of [cache, dirname(guards)]) sandbox.remove(path);
    await expectRebuilt();
    overwrite(() => true);
    await expectRebuilt();
    overwrite((file) => file.endsWith("SKILL.md"));
    await expectRebuilt();
  });

  test.each(["stopped", "running"])("a state file that breaks while the daemon is %s is set aside", async (when) => {
    const sandbox = guardedSandbox();
    await addDraft(sandbox, "PRECIOUS-DRAFT");
    if (when === "stopped") await sandbox.daemon(["stop"]);
    const file = join(sandbox.home, ".local/share/ocb/state.db");
    const damaged = readFileSync(file).fill("x", 0, 100);
    writeFileSync(file, damaged);
    if (when === "running") await expect(drafts(sandbox)).rejects.toThrow("not a database");

    await addDraft(sandbox, "new");
    expect(await drafts(sandbox)).toEqual(["new"]);
    const aside = join(dirname(file), readdirSync(dirname(file)).find((name) => name.includes(".damaged-"))!);
    expect(readFileSync(aside).equals(damaged)).toBe(true);
    expect(sandbox.read(aside)).toContain("PRECIOUS-DRAFT");
    expect(logOf(sandbox)).toContain(aside);
  });

  test("a state file from a newer ocb is left as it is", async () => {
    const sandbox = guardedSandbox();
    await addDraft(sandbox, "draft");
    await sandbox.daemon(["stop"]);
    const file = join(sandbox.home, ".local/share/ocb/state.db");
    const newer = readFileSync(file);
    // The header's user_version.
    newer.writeUInt32BE(999, 60);
    writeFileSync(file, newer);
    await expect(drafts(sandbox)).rejects.toThrow(`${file} was written by a newer ocb`);
    expect(readFileSync(file).equals(newer)).toBe(true);
  });
});
