// `@path` in a command's text attaches the file, or a folder's listing.
import type { PermissionRule } from "../../protocol/context.ts";
import { Inputs } from "../files/inputs.ts";
import { resolveUserPath } from "../files/paths.ts";
import type { Project } from "../index/project.ts";
import { type Ruling, ruleOnOutsidePath, ruleOnPath, strictest } from "../permissions/host-rules.ts";
import { isPluginFile } from "../permissions/plugin-files.ts";

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;
const MAX_ATTACHMENTS = 50;
const MAX_ATTACHMENT_LENGTH = 256 * 1024;

/** The paths that the text mentions and that exist. Punctuation after one belongs to the sentence. */
export function mentionedPaths(text: string, project: Project): string[] {
  const inputs = new Inputs();
  return Array.from(text.matchAll(MENTION)).flatMap(([, quoted, bare = ""]) => {
    const spellings = quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)\]}'"`]+$/, "")].filter(Boolean);
    const paths = spellings.map((spelling) => resolveUserPath(spelling, project.directory, project.env));
    return paths.find((path) => inputs.kind(path)) ?? [];
  });
}

/** A link is judged by where it leads too. */
function ruleOnAttachment(path: string, rules: PermissionRule[], project: Project): { read: Ruling; outside: Ruling } {
  const paths = [path, new Inputs().realPath(path) ?? path];
  const outside = strictest(paths.map((one) => ruleOnOutsidePath(rules, one, project)));
  return {
    read: strictest(paths.map((one) => ruleOnPath(rules, "read", one, project))),
    outside: outside === "blanket-ask" && isPluginFile(project, path) ? "allow" : outside,
  };
}

export interface Mention {
  path: string;
  /** Whose word stands behind it: the user typed the path, the user typed the command, or neither. */
  consent: "path" | "command" | "none";
}

function isPermitted({ path, consent }: Mention, rules: PermissionRule[], project: Project): boolean {
  const ruling = strictest(Object.values(ruleOnAttachment(path, rules, project)));
  const tolerated: Record<Mention["consent"], Ruling[]> = {
    path: ["allow", "blanket-ask", "ask"],
    command: ["allow", "blanket-ask"],
    none: ["allow"],
  };
  return tolerated[consent].includes(ruling);
}

export function attach(mentions: Mention[], rules: PermissionRule[], project: Project): string[] {
  const byPath = new Map(mentions.map((mention) => [mention.path, mention]));
  return [...byPath.values()].slice(0, MAX_ATTACHMENTS).map((mention) => {
    const { path } = mention;
    if (!isPermitted(mention, rules, project)) return `(${path} is not attached, because of a permission rule.)`;
    const inputs = new Inputs();
    const content = inputs.kind(path) === "directory" ? inputs.list(path).join("\n") : inputs.text(path);
    if (content === undefined || content.length > MAX_ATTACHMENT_LENGTH) {
      return `(${path} is not attached, because it is large or not text. Use the read tool.)`;
    }
    return `<attachment path=${JSON.stringify(path)}>\n${content}\n</attachment>`;
  });
}
