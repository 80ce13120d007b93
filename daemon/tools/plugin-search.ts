// Finds skills and agents by what they do, for when the listing has no room for their descriptions.
import type MiniSearch from "minisearch";
import { z } from "zod";
import type { View } from "../index/view.ts";
import type { OwnTool } from "./own-tool.ts";

export interface Findable {
  id: number;
  kind: "agent" | "skill";
  name: string;
  description: string;
  about: string;
}

const RESULTS = 8;
const MAX_DESCRIPTION_LENGTH = 500;

const input = z.object({ query: z.string().trim().min(1).max(2000).describe("The task, in a few words.") });

const engines = new WeakMap<View, Promise<MiniSearch<Findable>>>();

async function buildEngine({ offers }: View): Promise<MiniSearch<Findable>> {
  const { default: Engine } = await import("minisearch");
  const engine = new Engine<Findable>({
    fields: ["name", "description", "about"],
    storeFields: ["kind", "name", "description"],
    searchOptions: { boost: { name: 2, about: 0.3 } },
  });
  engine.addAll(
    [...offers].map(([{ owner }, { kind, listed, description }], id) => ({
      id,
      kind: kind === "agent" ? kind : "skill",
      name: listed,
      description,
      about: `${owner.plugin.name} ${owner.plugin.description ?? ""}`,
    })),
  );
  return engine;
}

export async function searchComponents(view: View, query: string): Promise<Findable[]> {
  const engine = engines.get(view) ?? buildEngine(view);
  engines.set(view, engine);
  return (await engine).search(query).slice(0, RESULTS) as unknown as Findable[];
}

export const pluginSearch: OwnTool<z.infer<typeof input>> = {
  name: "plugin-search",
  description:
    "Finds the plugins' skills and subagents that fit a task. Use it before work that a specialist may cover.",
  input,
  async run({ query }, { view }) {
    const found = await searchComponents(await view(), query);
    const lines = found.map(
      ({ kind, name, description }) =>
        `- ${kind} ${name}: ${description.replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION_LENGTH)}`,
    );
    return lines.join("\n") || "No skill or agent fits. Try other words.";
  },
};
