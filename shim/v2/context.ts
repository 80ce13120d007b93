// 2.x's plugin types, and the casts between its branded strings and ours.
import type { Plugin } from "@opencode/plugin";
import { splitModel } from "../core/port.ts";

export type Context = Plugin.Context;

export function modelRef(model: string): { providerID: string; id: string } {
  const { providerID, modelID } = splitModel(model);
  return { providerID, id: modelID };
}

export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content
    .flatMap((block: { type: string; text?: string }) => (block.type === "text" ? [block.text] : []))
    .join("\n");
}

export async function lastAnswer(ctx: Context, sessionID: string): Promise<string> {
  const last = (await ctx.session.context({ sessionID })).findLast(({ type }) => type === "assistant");
  if (last?.type !== "assistant") return "";
  return last.content.findLast((block) => block.type === "text")?.text ?? "";
}
