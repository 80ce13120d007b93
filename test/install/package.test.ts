// The packed tarball, outside the checkout and with no dependency but the SQLite driver. `matrix.ts` runs npm for real.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { linkDriver } from "../faults/rig.ts";
import { OPENCODE_HOSTS, PACKAGE_ROOT, Sandbox, ScriptedModel } from "../harness/index.ts";
import { isInstallCommand, runMainJob, shellBlocks } from "./main-job.ts";

const read = (file: string) => readFileSync(join(PACKAGE_ROOT, file), "utf8");
const dockerfile = read("docker/Dockerfile");
const { name, version, bin, files, devDependencies } = JSON.parse(read("package.json"));
const tarball = `${name}-${version}.tgz`;

describe("the packed package", () => {
  let sandbox: Sandbox;
  let model: ScriptedModel;
  let installed: string;

  beforeAll(async () => {
    sandbox = new Sandbox();
    model = await ScriptedModel.start();
    installed = join(sandbox.root, "package");
    // From a copy whose scripts are gone: some versions of npm would rebuild `dist` under the other tests.
    const source = join(sandbox.root, "source");
    sandbox.write({ "source/package.json": { ...JSON.parse(read("package.json")), scripts: {} } });
    const parts = (files as string[]).map((part) => join(PACKAGE_ROOT, part)).filter(existsSync);
    execFileSync("cp", ["-R", ...parts, source]);
    execFileSync("npm", ["pack", "--silent", "--pack-destination", sandbox.root], { cwd: source });
    execFileSync("tar", ["-xzf", tarball], { cwd: sandbox.root });
    linkDriver(installed);
    mkdirSync(join(sandbox.root, "bin"));
    for (const command of Object.keys(bin))
      symlinkSync(join(installed, bin[command]), join(sandbox.root, "bin", command));
    sandbox.env.PATH = `${join(sandbox.root, "bin")}:${sandbox.env.PATH}`;
    sandbox.env.CLAUDE_CODE_PLUGIN_DIRS = join(installed, "examples/hello");
    sandbox.configureOpenCode(model.url, { plugin: [] });
  });
  afterAll(async () => {
    model?.stop();
    await sandbox?.dispose();
  });

  test("is set up by the image's entry point, and then passes its health check", async () => {
    const [program, ...args] = JSON.parse(/^HEALTHCHECK .* CMD (.*)/m.exec(dockerfile)![1]!);
    expect((await sandbox.run(program, args)).exitCode).toBe(1);
    const started = await sandbox.run(join(PACKAGE_ROOT, "docker/entrypoint.sh"), ["echo", "two words"]);
    expect(started).toMatchObject({ stdout: "two words", stderr: expect.stringContaining("Found 1 plugin") });
    expect(await sandbox.run(program, args)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("by a user"),
    });
    expect(JSON.parse(sandbox.read("home/.config/opencode/opencode.json")).plugin).toEqual([installed]);
  });

  test.each(OPENCODE_HOSTS)("runs the main job on %s, starting its own daemon", async (kind) => {
    await sandbox.run("ocb", ["setup"]);
    await sandbox.run("ocb-daemon", ["stop"]);
    // The two versions would otherwise migrate one database.
    sandbox.env.XDG_DATA_HOME = join(sandbox.root, kind);
    await runMainJob(kind, sandbox, model);
  });
});

test("the docs install the tarball of this version, and the README has no install command of its own", () => {
  const commandsIn = (file: string) => shellBlocks(file).flat().filter(isInstallCommand);
  const documented = commandsIn("docs/install.md");
  expect(documented).toContain(`npm install -g ./${tarball}`);
  const inReadme = existsSync(join(PACKAGE_ROOT, "README.md")) ? commandsIn("README.md") : [];
  expect(inReadme.filter((command) => !documented.includes(command))).toEqual([]);
});

describe("the image", () => {
  test("has a Dockerfile that lints clean, ends as a user and holds the OpenCode that is tested", () => {
    expect(validate(dockerfile)).toEqual([]);
    expect(dockerfile.match(/^USER .*/gm)?.at(-1)).toBe("USER node");
    expect(dockerfile).toContain(`OPENCODE_VERSION=${devDependencies["opencode-ai"]}\n`);
  });

  test("is built from a context that holds every folder of the package and its source", () => {
    const { context, dockerfile: path } = parse(read("docker/compose.yaml")).services.opencode.build;
    expect(read(join("docker", context, path))).toBe(dockerfile);
    const needed = [...files, ...JSON.parse(read("tsconfig.json")).include].filter(
      (part) => !/^(dist|test)/.test(part),
    );
    expect(read(".dockerignore").split("\n")).toEqual(expect.arrayContaining(needed.map((part) => `!${part}`)));
  });
});
