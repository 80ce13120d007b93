// Finds skills and agents by what they do. Descriptions are short, so the start of each text counts a little too.
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { eng } from "stopword";
import { splitMarkdown } from "../components/frontmatter.ts";
import { Inputs } from "../files/inputs.ts";
import type { Offer } from "./budget.ts";
import type { View } from "./view.ts";

/** The text is shared out among the components, so that many plugins cost no more memory than a few. */
const TEXT_BUDGET = 2_000_000;
const MAX_TEXT_LENGTH = 4000;

const STOP_WORDS = new Set(eng);

/** Weak, since searches are rare and the index is large. */
const engines = new WeakMap<View, WeakRef<MiniSearch>>();

function buildEngine({ offers }: View): MiniSearch {
  const stems = new Map<string, string | null>();
  const processTerm = (word: string): string | null => {
    const lower = word.toLowerCase();
    if (!stems.has(lower)) stems.set(lower, STOP_WORDS.has(lower) ? null : stemmer(lower));
    return stems.get(lower) ?? null;
  };
  const tokenize = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const engine = new MiniSearch({ fields: ["name", "description", "text"], tokenize, processTerm });
  const length = Math.min(MAX_TEXT_LENGTH, TEXT_BUDGET / offers.size);
  for (const [id, [{ component }, { qualified, description }]] of [...offers].entries()) {
    const body =
      "prompt" in component
        ? component.prompt
        : (component.inlineText ?? splitMarkdown(new Inputs().text(component.file) ?? "").body);
    engine.add({ id, name: qualified, description, text: body.slice(0, length) });
  }
  return engine;
}

/** Best first. Of several that describe themselves alike, as plugins that ship one agent do, only the first. */
export function searchOffers(view: View, query: string): Offer[] {
  const engine = engines.get(view)?.deref() ?? buildEngine(view);
  engines.set(view, new WeakRef(engine));
  const offers = [...view.offers.values()];
  const seen = new Set<string>();
  return engine
    .search(query, { boost: { text: 0.7 } })
    .map(({ id }) => offers[id] as Offer)
    .filter(({ description }) => !seen.has(description) && seen.add(description));
}
