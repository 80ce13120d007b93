// The model's six recall tools, and the user's say over them.
import { OTHER_PROJECTS_PERMISSION } from "../../protocol/host-names.ts";
import { type RecallKind, type RecallQuery, recallInputs } from "../../protocol/recall.ts";
import { readUserConfig } from "../config/user-config.ts";
import { UserError } from "../errors.ts";
import type { OwnTool, ToolCaller } from "../tools/own-tool.ts";
import { recallProcess } from "./recall-process.ts";

const DESCRIPTIONS: Record<RecallKind, string> = {
  list: "List past OpenCode sessions, latest first, with message counts.",
  search:
    "Search what the user and assistant said in past OpenCode sessions. Matches one literal substring in any case, newest first. Use it when the user refers to earlier work.",
  messages: "Browse a past session: each message's id and a preview.",
  message: "Read one past message in full.",
  context: "Read the messages around a past message, such as a search hit.",
  transcript: "Read a past session's text.",
};

async function runTool(query: RecallQuery, { context, session, message, exchange }: ToolCaller): Promise<string> {
  const config = readUserConfig(context);
  // A host that is already running still lists the tools.
  if (!config.plugins.databasesessions.enabled) {
    throw new UserError("The user has switched session recall off (plugins.databasesessions.enabled).");
  }
  const attempt = async (mayLeaveProject: boolean): Promise<string> => {
    const reply = await recallProcess.ask({ context, query, caller: { session, message, mayLeaveProject } }, exchange);
    if (!("outside" in reply)) return (reply as { text: string }).text;
    if (await exchange.ask({ type: "permission", permission: OTHER_PROJECTS_PERMISSION, pattern: reply.outside })) {
      return attempt(true);
    }
    throw new UserError(
      "This reads sessions of other projects, which the user did not allow. Stay within the current project. The user can allow it for good with recall.allProjects in ocb.jsonc.",
    );
  };
  return attempt(config.recall.allProjects);
}

export const recallTools: OwnTool[] = (Object.keys(recallInputs) as RecallKind[]).map((kind) => ({
  name: `session-${kind}`,
  description: DESCRIPTIONS[kind],
  input: recallInputs[kind],
  run: (input, caller) => runTool({ ...(input as object), kind } as RecallQuery, caller),
}));
