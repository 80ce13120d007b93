// `opencode run` stops listening when the session first goes idle, and rejects permission requests at once.

const args = process.argv.slice(2);
const hasFlag = (...flags: string[]): boolean => flags.some((flag) => args.includes(flag));

export const isRun = args.includes("run") && !hasFlag("serve", "-i", "--interactive", "--mini");
export const runApprovesAll = isRun && hasFlag("--auto", "--yolo", "--dangerously-skip-permissions");

/** Prints a continuation's text as `run` would have. */
export function printAnswer(sessionID: string, text: string): void {
  const isJson = hasFlag("--format=json") || args[args.indexOf("--format") + 1] === "json";
  const event = { type: "text", timestamp: Date.now(), sessionID, part: { type: "text", text } };
  if (text.trim()) process.stdout.write(`${isJson ? JSON.stringify(event) : text.trim()}\n`);
}
