// The rules of who may import whom, checked on what the bundler really pulls in.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../harness/index.ts";

/** The top folders of every module that a folder's files name, types included. */
function foldersImportedBy(folder: string) {
  const files = readdirSync(join(PACKAGE_ROOT, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.tsx?$/.test(name),
  );
  const folders = files.flatMap((name) => {
    const file = join(PACKAGE_ROOT, folder, name);
    const specifiers = readFileSync(file, "utf8").matchAll(/(?:from |import\(|^import )"(\.[^"]+)"/gm);
    return Array.from(
      specifiers,
      ([, specifier]) => relative(PACKAGE_ROOT, resolve(file, "..", specifier!)).split("/")[0],
    );
  });
  return [...new Set(folders)].sort();
}

async function packagesLoadedBy(entry: string) {
  const options = { bundle: true, packages: "external", platform: "node", format: "esm", jsx: "preserve" } as const;
  const { metafile } = await build({
    ...options,
    entryPoints: [join(PACKAGE_ROOT, entry)],
    write: false,
    metafile: true,
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path));
  return [...new Set(imports.filter((path) => !path.startsWith("node:")))];
}

test.each([
  ["protocol", ["protocol"]],
  ["daemon", ["daemon", "protocol"]],
  ["shim", ["protocol", "shim"]],
  ["tui", ["protocol", "tui"]],
])("%s imports only from %s", (folder, allowed) =>
  expect(foldersImportedBy(folder).filter((name) => !allowed.includes(name!))).toEqual([]),
);

test("the shim loads no package, because it runs inside every OpenCode at start-up", async () => {
  expect(await packagesLoadedBy("shim/index.ts")).toEqual([]);
  expect(statSync(join(PACKAGE_ROOT, "dist/server.js")).size).toBeLessThan(64 * 1024);
});

test("the TUI loads only what its host supplies", async () => {
  const packages = await packagesLoadedBy("tui/index.ts");
  expect(packages.filter((name) => !/^(solid-js|@opentui\/(core|solid))(\/|$)/.test(name))).toEqual([]);
});
