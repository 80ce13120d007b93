// Changes a user's JSON file and nothing else about it: comments, other fields, mode and symlinks all stay.
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import lockfile from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../errors.ts";
import { Inputs } from "./inputs.ts";
import { type JsonObject, parseJsonObject } from "./json.ts";
import { applyJsonEdit, type JsonEdit } from "./json-edits.ts";

const MAX_LINKS = 40;
const BOM = "\uFEFF";

/** Where a write to the path would land: through every link, also one whose target does not exist yet. */
export function realTarget(path: string, linksFollowed = 0): string {
  if (existsSync(path)) return realpathSync(path);
  if (linksFollowed > MAX_LINKS) throw new UserError(`${path}: Is a loop of links.`);
  const parent = realTarget(dirname(path), linksFollowed);
  const inParent = join(parent, basename(path));
  const isLink = lstatSync(inParent, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realTarget(resolve(parent, readlinkSync(inParent)), linksFollowed + 1) : inParent;
}

/** The file's text and value. A file that does not parse is never overwritten. */
export function readForEdit(file: string): { text: string; value: JsonObject } {
  const inputs = new Inputs();
  const text = inputs.text(file) ?? "";
  const parsed = text.trim() ? parseJsonObject(text) : { value: {} };
  const problem = inputs.diagnostics[0]?.message ?? ("problem" in parsed ? parsed.problem : undefined);
  if (problem || !("value" in parsed)) throw new UserError(`${file}: ${problem} Fix it first; nothing was changed.`);
  return { text: text.trim() ? text : "{}\n", value: parsed.value };
}

/** Plans and writes under a lock, so that two commands at once both land. Returns whether the file changed. */
export async function editJson(file: string, plan: (current: JsonObject) => JsonEdit[]): Promise<boolean> {
  const target = realTarget(file);
  mkdirSync(dirname(target), { recursive: true });
  const retries = { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true };
  const release = await lockfile.lock(target, { realpath: false, retries });
  try {
    const { text, value } = readForEdit(file);
    const edited = plan(value).reduce(applyJsonEdit, text);
    if (edited === text) return false;
    if ("problem" in parseJsonObject(edited)) throw new UserError(`${file}: Cannot be edited safely. Edit it by hand.`);
    const hadBom = existsSync(target) && readFileSync(target, "utf8").startsWith(BOM);
    await writeFileAtomic(target, hadBom ? BOM + edited : edited);
    return true;
  } finally {
    await release();
  }
}
