import { z } from "zod";
import type { HostTool } from "../../protocol/host-index.ts";
import type { Config } from "../config/schema.ts";
import { recallTools } from "../recall/tools.ts";
import type { OwnTool } from "./own-tool.ts";
import { pluginSearch } from "./plugin-search.ts";

const described = new WeakMap<object, HostTool>();

export function describeTool(tool: Omit<OwnTool, "run">): HostTool {
  if (!described.has(tool)) {
    const { $schema: _, ...schema } = z.toJSONSchema(tool.input, { io: "input" });
    described.set(tool, { name: tool.name, description: tool.description, schema });
  }
  return described.get(tool) as HostTool;
}

/** ocb's tools while every component is listed in full, and once the listing is compact. */
export function ownToolsOf({ plugins }: Config): { full: HostTool[]; compact: HostTool[] } {
  const full = plugins.databasesessions.enabled ? recallTools.map(describeTool) : [];
  return { full, compact: [...full, describeTool(pluginSearch)] };
}
