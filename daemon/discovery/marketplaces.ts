// The marketplaces that a Claude plugin tree knows, and their catalogues.
import { dirname, join, resolve } from "node:path";
import { type JsonObject, listOf, objectOr, readJsonOrLastGood, stringOr } from "../files/json.ts";
import { isInside, resolveUserPath } from "../files/paths.ts";
import type { Source, Survey } from "./candidate.ts";

const CATALOGUE = ".claude-plugin/marketplace.json";

export interface Marketplace {
  directory: string;
  catalogueFile: string;
  /** A folder of the user's, whose plugins load where they are. */
  isLocal: boolean;
  isFromRepository: boolean;
  /** Absent when the clone is missing. */
  catalogue?: { entries: Map<string, JsonObject>; renames: JsonObject; pluginRoot: string };
}

interface Declaration {
  raw: JsonObject;
  base: string;
  isFromRepository: boolean;
}

/** The user's own come first, so a repository cannot redirect a marketplace that the user has. */
function declarations(survey: Survey, source: Source): Map<string, Declaration> {
  const known = readJsonOrLastGood(survey.inputs, join(source.path, "known_marketplaces.json"));
  const claudeLayers = source.mirrorsClaude ? survey.claude : [];
  const maps = [
    { map: known, base: source.path, scope: source.origin },
    ...survey.layers.map(({ values, base, scope }) => ({ map: values.extraKnownMarketplaces, base, scope })),
    ...claudeLayers.map(({ values, file, scope }) => ({
      map: values.extraKnownMarketplaces,
      base: dirname(dirname(file)),
      scope,
    })),
  ].sort((a, b) => Number(a.scope === "project") - Number(b.scope === "project"));
  const declared = new Map<string, Declaration>();
  for (const { map, base, scope } of maps) {
    for (const [name, raw] of Object.entries(objectOr(map))) {
      if (!declared.has(name)) declared.set(name, { raw: objectOr(raw), base, isFromRepository: scope === "project" });
    }
  }
  return declared;
}

function readMarketplace(survey: Survey, source: Source, name: string, declaration: Declaration): Marketplace {
  const { raw, base, isFromRepository } = declaration;
  const origin = objectOr(raw.source);
  const isLocal = origin.source === "directory" || origin.source === "file";
  const given = stringOr(isLocal ? origin.path : undefined) ?? stringOr(raw.installLocation);
  const clone = join(source.path, "marketplaces", name);
  let location = given ? resolveUserPath(given, base, survey.env) : clone;
  // A tree that was moved or copied still names its old place.
  if (!isLocal && !survey.inputs.kind(location)) location = clone;
  const isFile = survey.inputs.kind(location) === "file";
  const catalogueFile = isFile ? location : join(location, CATALOGUE);
  const directory = isFile ? dirname(location).replace(/\/\.claude-plugin$/, "") : location;

  const json = readJsonOrLastGood(survey.inputs, catalogueFile);
  const metadata = objectOr(json?.metadata);
  const catalogue = json && {
    entries: new Map(listOf(json.plugins).map((entry) => [String(objectOr(entry).name), objectOr(entry)])),
    renames: objectOr(json.renames ?? metadata.renames),
    pluginRoot: stringOr(metadata.pluginRoot) ?? ".",
  };
  return { directory, catalogueFile, isLocal, isFromRepository, catalogue };
}

/** Reads a catalogue when it is first asked for, since a tree may know many that nothing is installed from. */
export function marketplacesOf(survey: Survey, source: Source): (name: string) => Marketplace | undefined {
  const declared = declarations(survey, source);
  const read = new Map<string, Marketplace>();
  return (name) => {
    const declaration = declared.get(name);
    if (declaration && !read.has(name)) read.set(name, readMarketplace(survey, source, name, declaration));
    return read.get(name);
  };
}

/** The folder of an entry whose source lies inside its marketplace. */
export function entryDirectory(marketplace: Marketplace, entry: JsonObject | undefined): string | undefined {
  const source = stringOr(entry?.source);
  if (source === undefined) return undefined;
  const parent = source.startsWith(".") ? "." : (marketplace.catalogue?.pluginRoot ?? ".");
  const directory = resolve(marketplace.directory, parent, source);
  return isInside(marketplace.directory, directory) ? directory : undefined;
}

/** Follows the catalogue's renames. Null means that the plugin was removed. */
export function currentName(marketplace: Marketplace | undefined, name: string): string | null {
  const { entries, renames } = marketplace?.catalogue ?? {};
  const seen = new Set<string>();
  let current: unknown = name;
  while (typeof current === "string" && renames && Object.hasOwn(renames, current)) {
    if (entries?.has(current) || seen.has(current)) break;
    seen.add(current);
    current = renames[current];
  }
  return stringOr(current) ?? null;
}
