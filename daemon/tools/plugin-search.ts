// The tool that stands in for descriptions which the listing has no room for.
import { z } from "zod";
import type { OwnTool } from "./own-tool.ts";

const RESULTS = 8;
const MAX_DESCRIPTION_LENGTH = 500;

const input = z.object({ query: z.string().trim().min(1).max(2000).describe("The task, with its key terms.") });

export const pluginSearch: OwnTool<z.infer<typeof input>> = {
  name: "plugin-search",
  description:
    "Finds the plugins' skills and subagents that fit a task. Use it before work that a specialist may cover.",
  input,
  async run({ query }, { view }) {
    const { searchOffers } = await import("../index/search.ts");
    const lines = searchOffers(await view(), query)
      .slice(0, RESULTS)
      .map(({ kind, listed, description }) => {
        const brief = description.replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION_LENGTH);
        return `- ${kind === "agent" ? kind : "skill"} ${listed}: ${brief}`;
      });
    return lines.join("\n") || "No skill or agent fits. Try other words.";
  },
};
