import { z } from "zod";
import type { HostTool } from "../../protocol/host-index.ts";
import { UserError } from "../errors.ts";
import { recallTools } from "../recall/tools.ts";
import type { Handler } from "../server/exchange.ts";
import type { OwnTool } from "./own-tool.ts";

export function describeTool({ name, description, input }: OwnTool): HostTool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, schema };
}

export const callOwnTool: Handler<"tool"> = async ({ name, input, ...caller }, exchange) => {
  const tool = recallTools.find((candidate) => candidate.name === name);
  if (!tool) throw new UserError(`ocb has no tool ${name}.`);
  const parsed = tool.input.safeParse(input);
  if (!parsed.success) throw new UserError(`Invalid arguments for ${name}:\n${z.prettifyError(parsed.error)}`);
  return { text: await tool.run(parsed.data, { ...caller, exchange }) };
};
