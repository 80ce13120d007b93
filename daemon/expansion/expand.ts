// Expands a command or skill for one invocation: arguments and variables, then shell blocks, then `@` files.
import { delimiter, dirname } from "node:path";
import type { Expansion } from "../../protocol/session.ts";
import { splitMarkdown } from "../components/frontmatter.ts";
import { UserError } from "../errors.ts";
import { Inputs } from "../files/inputs.ts";
import { runProcess } from "../hooks/process.ts";
import { shellCall } from "../hooks/tool-names.ts";
import { resolveModel } from "../index/host-agents.ts";
import { type NamedPrompt, promptKey } from "../index/names.ts";
import { injected } from "../index/project.ts";
import { covers } from "../permissions/claude-rules.ts";
import { ruleOnScript } from "../permissions/host-rules.ts";
import { parseScript } from "../permissions/shell.ts";
import { resolveAgent } from "../sessions/delegation.ts";
import type { Occasion } from "../sessions/occasion.ts";
import { attach, type Mention, mentionedPaths } from "./attachments.ts";
import { buildScript } from "./shell-script.ts";
import { cutTemplate, type Segment, textOf } from "./template.ts";
import { withToolNote } from "./tool-note.ts";
import { ensureDataDirectory, substitute, textVariables } from "./variables.ts";

export type Invoker = "user" | "model";

const SHELL_TIMEOUT_MS = 120_000;
const MAX_SHELL_OUTPUT_LENGTH = 100_000;
/** For these, exit code 1 is an answer. */
const ANSWERS_WITH_ONE = ["grep", "egrep", "fgrep", "rg", "diff", "test", "[", "find"];

function readTemplate({ component: prompt }: NamedPrompt): string {
  if (prompt.inlineText !== undefined) return prompt.inlineText;
  const inputs = new Inputs();
  const text = inputs.text(prompt.file);
  if (text === undefined) throw new UserError(`${prompt.file}: ${inputs.diagnostics[0]?.message ?? "Is gone."}`);
  return splitMarkdown(text).body;
}

async function runBlock(script: string, { context, project, session, exchange }: Occasion): Promise<string> {
  const env: typeof context.env = { ...context.env, ...session.shellEnv, CLAUDE_CODE_SESSION_ID: session.rootId };
  env.PATH = [env.PATH ?? [], ...injected(project).map(({ plugin }) => plugin.binDirectory ?? [])]
    .flat()
    .join(delimiter);
  exchange.commit();
  const options = { cwd: project.directory, env, timeoutMs: SHELL_TIMEOUT_MS, signal: exchange.signal };
  const result = await runProcess("bash", ["-c", `exec 2>&1\n${script}`], options);
  const whole = (result.stdout + result.stderr).trim();
  const output =
    whole.length > MAX_SHELL_OUTPUT_LENGTH ? `${whole.slice(0, MAX_SHELL_OUTPUT_LENGTH)}\n[output cut]` : whole;
  const isAnswer =
    result.code === 1 && ANSWERS_WITH_ONE.includes(parseScript(script).subcommands.at(-1)?.program ?? "");
  if (result.code === 0 || isAnswer) return output || "(Bash completed with no output)";
  const cause = result.failure ?? `exited with ${result.code}`;
  throw new UserError(`The shell block \`${script}\` ${cause}.${output && `\n${output.slice(0, 2000)}`}`);
}

/** Every block is checked before the first one runs. */
async function runBlocks(
  blocks: Segment[],
  allowed: string[],
  invoker: Invoker,
  occasion: Occasion,
): Promise<string[]> {
  const plans: { script: string; mayRun: boolean }[] = [];
  for (const { pieces } of blocks) {
    const script = buildScript(pieces);
    const ruling = ruleOnScript(await occasion.rules(), occasion.context.host, script);
    if (ruling === "deny") throw new UserError(`A permission rule of yours denies the shell block \`${script}\`.`);
    const isAllowed = ruling === "allow" && covers(allowed, shellCall(script, occasion), occasion.places);
    plans.push({ script, mayRun: invoker === "user" || isAllowed });
  }
  const outputs: string[] = [];
  for (const { script, mayRun } of plans) {
    const leftToModel = `[Run this with your shell tool, and read its output as standing here:\n${script}\n]`;
    outputs.push(mayRun ? await runBlock(script, occasion) : leftToModel);
  }
  return outputs;
}

function findMentions(prose: Segment[], typed: string, invoker: Invoker, { project }: Occasion): Mention[] {
  const paths = (text: string, consent: Mention["consent"]): Mention[] =>
    mentionedPaths(text, project).map((path) => ({ path, consent }));
  if (invoker === "user") {
    return [...paths(prose.map(({ pieces }) => textOf(pieces)).join("\n"), "command"), ...paths(typed, "path")];
  }
  // The model's arguments name no file: it has a read tool, which the guards see.
  const own = prose.map(({ pieces }) =>
    textOf(pieces.map((piece) => (typeof piece !== "string" && piece.isArgument ? "\0" : piece))),
  );
  return paths(own.join("\n"), "none");
}

/** The text alone, without what an invocation does to the session. */
export async function expandText(
  named: NamedPrompt,
  args: string,
  invoker: Invoker,
  occasion: Occasion,
): Promise<string> {
  const { owner, component: prompt } = named;
  const { project, context, session } = occasion;
  const template = readTemplate(named);
  const skillDirectory = prompt.kind === "skill" ? dirname(prompt.file) : undefined;
  const variables = {
    ...textVariables(owner, project, context.env),
    CLAUDE_SESSION_ID: session.rootId,
    CLAUDE_EFFORT: "medium",
    CLAUDE_SKILL_DIR: skillDirectory,
  };
  if (template.includes("PLUGIN_DATA}")) ensureDataDirectory(owner);
  const segments = cutTemplate(template, { arguments: args, argumentNames: prompt.argumentNames, variables });

  const blocks = segments.filter(({ isShell }) => isShell);
  const outputs = await runBlocks(blocks, allowedToolsOf(named, occasion), invoker, occasion);
  const body = segments
    .map((segment) => (segment.isShell ? outputs[blocks.indexOf(segment)] : textOf(segment.pieces)))
    .join("");
  const mentions = findMentions(
    segments.filter(({ isShell }) => !isShell),
    args,
    invoker,
    occasion,
  );
  const attachments = mentions.length > 0 ? attach(mentions, await occasion.rules(), project) : [];
  const heading = skillDirectory ? [`Base directory for this skill: ${skillDirectory}`] : [];
  return [...heading, withToolNote(body, context.host), ...attachments].join("\n\n");
}

function allowedToolsOf({ owner, component: prompt }: NamedPrompt, { project, context }: Occasion): string[] {
  const variables = { ...textVariables(owner, project, context.env), CLAUDE_SKILL_DIR: dirname(prompt.file) };
  return prompt.allowedTools.map((rule) => substitute(rule, variables));
}

export async function invoke(
  named: NamedPrompt,
  args: string,
  invoker: Invoker,
  occasion: Occasion,
): Promise<Expansion> {
  const { component: prompt, qualified } = named;
  const text = await expandText(named, args, invoker, occasion);
  occasion.remember("invoked", [promptKey(named)]);
  occasion.remember("allowedTools", allowedToolsOf(named, occasion));
  occasion.remember("disallowedTools", prompt.disallowedTools);
  const fork =
    prompt.fork && (resolveAgent(prompt.fork, occasion.view().names, [promptKey(named)])[0]?.listed ?? "general");
  return { name: qualified, text, model: resolveModel(prompt.model, occasion.project.config), fork };
}
