const COMMON_TOOLS = [
  "Bash",
  "Read",
  "Write",
  "Edit",
  "Glob",
  "Grep",
  "Agent",
  "Task",
  "Skill",
  "WebFetch",
  "WebSearch",
];

const plain = (name: string): string =>
  name
    .normalize("NFKC")
    .replace(/[\s.]+$/, "")
    .toLowerCase();

/** Claude Code takes a tool's name letter for letter, so `bash` names nothing. Says so, or nothing if all is well. */
export function nearMiss(names: string[]): string | undefined {
  for (const name of names) {
    const meant = COMMON_TOOLS.find((tool) => plain(tool) === plain(name));
    if (meant && !names.includes(meant)) return `"${name}" names no tool, here or in Claude Code. Write "${meant}".`;
  }
  return undefined;
}
