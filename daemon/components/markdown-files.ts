// Finds Markdown components and parses each file once for as long as it stays the same.
import { join } from "node:path";
import { Inputs } from "../files/inputs.ts";
import { MAX_COMPONENT_FILES, MAX_DIRECTORY_DEPTH } from "../limits.ts";
import { type Markdown, parseMarkdown } from "./frontmatter.ts";

export const SKILL_FILE = "SKILL.md";

/** Among commands, Claude Code takes the name in any case. */
export function isSkillFileName(name: string): boolean {
  return name.toLowerCase() === "skill.md";
}

export interface FoundFile {
  file: string;
  /** The folders below the one that was searched. */
  folders: string[];
}

/** Every `.md` file below a folder. `stopsAtSkill`: a folder that holds a SKILL.md yields that file alone. */
export function findMarkdown(inputs: Inputs, top: string, options: { stopsAtSkill: boolean }): FoundFile[] {
  const found: FoundFile[] = [];
  const visited = new Set<string>();
  let entries = 0;
  function visit(directory: string, folders: string[]): undefined {
    const names = inputs.list(directory);
    if (names.length === 0) return;
    const { dev, ino } = inputs.track(directory) ?? {};
    const real = `${dev}:${ino}`;
    if (visited.has(real)) return inputs.warn(directory, "Links to a folder that was read already, so it is skipped.");
    visited.add(real);
    if (folders.length > MAX_DIRECTORY_DEPTH) {
      return inputs.error(directory, `Lies more than ${MAX_DIRECTORY_DEPTH} folders deep.`);
    }
    const skill = options.stopsAtSkill ? names.find(isSkillFileName) : undefined;
    if (skill && directory === top && names.length > 1) {
      inputs.warn(
        join(top, skill),
        "Makes its whole folder one skill, so as in Claude Code the files beside it are skipped.",
      );
    }
    for (const name of skill ? [skill] : names) {
      const path = join(directory, name);
      if (++entries > MAX_COMPONENT_FILES) return;
      if (/\.md$/i.test(name)) found.push({ file: path, folders });
      else if (inputs.kind(path) === "directory") visit(path, [...folders, name]);
    }
  }
  visit(top, []);
  if (entries <= MAX_COMPONENT_FILES) return found;
  return inputs.error(top, `Holds more than ${MAX_COMPONENT_FILES} files, so none of them loads.`) ?? [];
}

/** Parsed files by what they were parsed as, kept from one load of a plugin to the next. */
export class ParsedFiles {
  private readonly current = new Map<string, { inputs: Inputs; value: unknown }>();

  constructor(private previous?: ParsedFiles) {}

  /** `key` holds everything besides the file that `build` depends on. */
  read<Value>(
    into: Inputs,
    file: string,
    key: string,
    build: (markdown: Markdown, inputs: Inputs) => Value | undefined,
  ): Value | undefined {
    let entry = this.previous?.current.get(`${key}\0${file}`);
    if (!entry?.inputs.isFresh()) {
      const inputs = new Inputs();
      const text = inputs.text(file);
      if (text === undefined && inputs.diagnostics.length === 0) inputs.error(file, "Is a link that leads nowhere.");
      const markdown = text === undefined ? undefined : parseMarkdown(text);
      if (markdown?.problem) inputs.error(file, `Its frontmatter is ignored, as in Claude Code. ${markdown.problem}.`);
      // A copy, because a slice of a string keeps the whole file in memory.
      entry = { inputs, value: markdown && structuredClone(build(markdown, inputs)) };
    }
    this.current.set(`${key}\0${file}`, entry);
    into.include(entry.inputs);
    return entry.value as Value | undefined;
  }

  /** Lets go of the load before this one. */
  seal(): void {
    this.previous = undefined;
  }
}
