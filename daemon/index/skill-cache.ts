// 1.x reads skills from disk by rules of its own. A skill that it would misname, drop or over-scan gets a copy.
import { copyFileSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { digest, type Environment, ocbDirectory } from "../../protocol/paths.ts";
import { splitMarkdown } from "../components/frontmatter.ts";
import { SKILL_FILE } from "../components/markdown-files.ts";
import { splitId } from "../discovery/candidate.ts";
import { Inputs } from "../files/inputs.ts";
import { filesBelow } from "../files/walk.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import type { NamedPrompt } from "./names.ts";
import type { ActivePlugin } from "./project.ts";

const STAMP_FILE = ".ocb-copy";
const UNUSED_COPY_MS = 14 * 24 * 3600_000;

const segment = (text: string): string => text.replace(/^\.|^$|[/\0*?[\]{}]/g, "_");

function cacheRoot(env: Environment): string {
  return env.OPENCODE_CLAUDE_BRIDGE_CACHE_ROOT || join(ocbDirectory(env, "CACHE"), "skills");
}

function versionDirectory({ id, plugin }: ActivePlugin, env: Environment): string {
  const { name, marketplace } = splitId(id);
  return join(cacheRoot(env), ...[marketplace, name, plugin.version ?? "unknown"].map(segment));
}

export function skillCopyDirectory({ owner, listed }: NamedPrompt, env: Environment): string {
  return join(versionDirectory(owner, env), segment(listed));
}

function writeCopy(target: string, source: string, assets: string[], skillText: string, stamp: string): void {
  const staging = join(dirname(target), `.${basename(target)}.${process.pid}`);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  for (const asset of assets.filter((file) => statSync(file).size <= MAX_FILE_BYTES)) {
    const copy = join(staging, relative(source, asset));
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(asset, copy);
  }
  writeFileSync(join(staging, SKILL_FILE), skillText);
  writeFileSync(join(staging, STAMP_FILE), stamp);
  rmSync(target, { recursive: true, force: true });
  renameSync(staging, target);
}

/** The folder to hand to 1.x. Throws when a copy is needed and cannot be written. */
export function skillDirectoryFor1x(inputs: Inputs, skill: NamedPrompt, description: string, env: Environment): string {
  const { file, alias, isStrictYaml, whenToUse } = skill.component;
  const source = dirname(file);
  const files = filesBelow(inputs, source);
  const assets = files.filter((path) => path !== file && basename(path) !== SKILL_FILE);
  const holdsOtherSkills = files.length - assets.length > 1 || inputs.list(source).includes("node_modules");
  if (basename(file) === SKILL_FILE && isStrictYaml && alias === skill.listed && !whenToUse && !holdsOtherSkills)
    return source;

  const target = skillCopyDirectory(skill, env);
  const frontmatter = `name: ${JSON.stringify(skill.listed)}\ndescription: ${JSON.stringify(description)}`;
  const skillText = `---\n${frontmatter}\n---\n\n${splitMarkdown(inputs.text(file) ?? "").body}\n`;
  const stamp = digest(JSON.stringify([skillText, assets.map((path) => [path, inputs.track(path)?.ctimeMs])]));
  const stampFile = join(target, STAMP_FILE);
  const holds = (path: string, text: string): boolean => new Inputs().text(path) === text;
  if (holds(stampFile, stamp) && holds(join(target, SKILL_FILE), skillText))
    utimesSync(stampFile, new Date(), new Date());
  else writeCopy(target, source, assets, skillText, stamp);
  inputs.track(join(target, SKILL_FILE));
  return target;
}

function childrenOf(directory: string): string[] {
  const entries = statSync(directory, { throwIfNoEntry: false }) ? readdirSync(directory, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map((entry) => join(directory, entry.name));
}

/** Removes copies of versions that were replaced, and any that are long unused. Only folders with ocb's stamp go. */
export function pruneSkillCache(env: Environment, inUse: ActivePlugin[]): void {
  const versions = childrenOf(cacheRoot(env)).flatMap(childrenOf).flatMap(childrenOf);
  if (versions.length === 0) return;
  const versionsInUse = new Set(inUse.map((owner) => versionDirectory(owner, env)));
  const pluginsInUse = new Set([...versionsInUse].map(dirname));
  for (const version of versions) {
    if (versionsInUse.has(version)) continue;
    const copies = childrenOf(version);
    const stale = copies.filter((copy) => {
      const stamp = statSync(join(copy, STAMP_FILE), { throwIfNoEntry: false });
      return stamp && (pluginsInUse.has(dirname(version)) || Date.now() - stamp.mtimeMs > UNUSED_COPY_MS);
    });
    const isAll = stale.length > 0 && stale.length === readdirSync(version).length;
    for (const path of isAll ? [version] : stale) rmSync(path, { recursive: true, force: true });
  }
}
