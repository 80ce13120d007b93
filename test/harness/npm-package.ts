import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { PACKAGE_ROOT } from "./sandbox.ts";

/** The files of a published package, fetched once. None of its scripts runs. */
export async function unpacked(spec: string) {
  const cache = join(PACKAGE_ROOT, ".cache/packages");
  const directory = join(cache, spec);
  if (existsSync(directory)) return directory;
  mkdirSync(cache, { recursive: true });
  const cwd = mkdtempSync(join(cache, "download-"));
  const { stdout } = await execa("npm", ["pack", spec, "--ignore-scripts", "--silent", "--pack-destination", cwd], {
    cwd,
  });
  await execa("tar", ["-xzf", stdout.trim()], { cwd });
  renameSync(join(cwd, "package"), directory);
  rmSync(cwd, { recursive: true });
  return directory;
}
