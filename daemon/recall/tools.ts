import type { OwnTool } from "../tools/own-tool.ts";

export const recallTools: OwnTool[] = [];
