import { closest, distance } from "fastest-levenshtein";
import { splitId } from "../discovery/candidate.ts";
import { UserError } from "../errors.ts";

const MAX_SUGGESTIONS = 3;

/** Takes an id, or a name that only one plugin has. */
export function findPluginId(given: string, ids: string[]): string {
  const named = ids.filter((id) => splitId(id).name === given);
  if (ids.includes(given)) return given;
  if (named.length === 1) return named[0] as string;
  const gap = (id: string): number => distance(given, closest(given, [id, splitId(id).name]));
  const nearest = ids.toSorted((a, b) => gap(a) - gap(b)).slice(0, MAX_SUGGESTIONS);
  const hint = nearest.length > 0 ? `Did you mean ${nearest.join(", ")}?` : "There are no plugins here.";
  throw new UserError(`No plugin has the id "${given}". ${hint}`);
}
