import { z } from "zod";
import { UserError } from "../errors.ts";
import { currentProject } from "../index/open-projects.ts";
import { currentView, type View } from "../index/view.ts";
import { recallTools } from "../recall/tools.ts";
import type { Handler } from "../server/exchange.ts";
import type { OwnTool } from "./own-tool.ts";
import { pluginSearch } from "./plugin-search.ts";

export const serveTool: Handler<"tool"> = async ({ name, input, ...caller }, exchange) => {
  const tool = [...recallTools, pluginSearch as OwnTool].find((candidate) => candidate.name === name);
  if (!tool) throw new UserError(`ocb has no tool ${name}.`);
  const parsed = tool.input.safeParse(input);
  if (!parsed.success) throw new UserError(`Invalid arguments for ${name}:\n${z.prettifyError(parsed.error)}`);
  const view = async (): Promise<View> => currentView(await currentProject(caller.context), caller.context);
  return { text: await tool.run(parsed.data, { ...caller, exchange, view }) };
};
