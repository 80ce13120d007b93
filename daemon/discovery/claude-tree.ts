// Finds the plugins of a Claude plugin tree through its registry, as Claude Code does.
import { join } from "node:path";
import { COMPONENT_KEYS, type Entry } from "../components/claude-manifest.ts";
import { isObject, type JsonObject, listOf, objectOr, readJsonOrLastGood, stringOr } from "../files/json.ts";
import { isInside, resolveUserPath } from "../files/paths.ts";
import { type Candidate, type Decision, type Source, type Survey, splitId } from "./candidate.ts";
import { claudeDecision, configDecision, idsSwitchedOn, ON_BY_DEFAULT } from "./enablement.ts";
import { currentName, entryDirectory, type Marketplace, marketplacesOf } from "./marketplaces.ts";

export const REGISTRY_FILE = "installed_plugins.json";

const OFF_WITHOUT_KEY: Decision = {
  enabled: false,
  scope: "default",
  reason: "installed, but not enabled in Claude's settings",
};

/** One plugin, under its current id. */
interface Installation {
  id: string;
  /** The id, then those that it had before a rename. */
  ids: string[];
  /** The records that apply in this project. */
  records: JsonObject[];
  marketplace?: Marketplace;
}

function appliesHere(record: JsonObject, survey: Survey): boolean {
  if (record.scope !== "project" && record.scope !== "local") return true;
  const given = stringOr(record.projectPath);
  const project = given && (survey.rootInputs.realPath(given) ?? given);
  const { root, mainRoot } = survey.repository;
  return project === survey.directory || project === mainRoot || project === root;
}

function readInstallations(survey: Survey, source: Source): Installation[] {
  const registry = objectOr(readJsonOrLastGood(survey.inputs, join(source.path, REGISTRY_FILE))?.plugins);
  const marketplaceNamed = marketplacesOf(survey, source);
  const switchedOn = new Set(idsSwitchedOn(survey, source.mirrorsClaude));
  const installations = new Map<string, Installation>();
  for (const given of new Set([...Object.keys(registry), ...switchedOn])) {
    const records = listOf(registry[given])
      .filter(isObject)
      .filter((record) => appliesHere(record, survey));
    if (records.length === 0 && !switchedOn.has(given)) continue;
    const { name, marketplace: marketplaceName } = splitId(given);
    const marketplace = marketplaceNamed(marketplaceName);
    // An id that this tree has never heard of may be another source's.
    if (records.length === 0 && !marketplace) continue;
    const current = currentName(marketplace, name);
    if (current === null) continue;
    const id = current === name ? given : `${current}@${marketplaceName}`;
    const known = installations.get(id) ?? { id, ids: [id], records: [], marketplace };
    installations.set(id, {
      ...known,
      ids: [...new Set([...known.ids, given])],
      records: [...known.records, ...records],
    });
  }
  return [...installations.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}

interface Place {
  via: string;
  root: string;
  record?: JsonObject;
}

/** Where the plugin may be, best first. */
function places(
  survey: Survey,
  source: Source,
  { id, records, marketplace }: Installation,
  decision: Decision,
): Place[] {
  const { name, marketplace: marketplaceName } = splitId(id);
  const inMarketplace = marketplace && entryDirectory(marketplace, marketplace.catalogue?.entries.get(name));
  const found: Place[] = [];
  if (inMarketplace && marketplace.isLocal) found.push({ via: "local-marketplace", root: inMarketplace });
  for (const record of records) {
    const path = stringOr(record.installPath);
    if (path) found.push({ via: "installPath", root: resolveUserPath(path, source.path, survey.env), record });
  }
  for (const record of records) {
    const root = join(source.path, "cache", marketplaceName, name, stringOr(record.version) ?? "unknown");
    if (isInside(source.path, root)) found.push({ via: "cache", root, record });
  }
  // Claude installs what the user has enabled by hand, but never on a project's word.
  const mayUseClone = records.length > 0 || decision.scope !== "project" || marketplace?.isFromRepository;
  if (inMarketplace && !marketplace.isLocal && mayUseClone)
    found.push({ via: "marketplace-clone", root: inMarketplace });
  return found;
}

/** A cached copy keeps the components that its entry had when it was installed. */
function entryFor(
  marketplace: Marketplace | undefined,
  name: string,
  record: JsonObject | undefined,
): Entry | undefined {
  const listed = marketplace?.catalogue?.entries.get(name);
  if (!marketplace || !listed) return undefined;
  const installed = record?.entryDeclarations;
  if (!isObject(installed)) return { file: marketplace.catalogueFile, fields: listed };
  const held = Object.fromEntries(COMPONENT_KEYS.map((key) => [key, installed[key]]));
  return { file: marketplace.catalogueFile, fields: { ...listed, ...held, strict: installed.strict } };
}

/** Why Claude itself would not load the plugin, wherever its files are. */
function catalogueProblem({ id, marketplace }: Installation): string | undefined {
  const { name, marketplace: marketplaceName } = splitId(id);
  if (!marketplace || marketplace.catalogue?.entries.has(name)) return undefined;
  if (marketplace.catalogue) return `${marketplace.catalogueFile} does not list it`;
  return `${marketplace.catalogueFile} is missing; run \`claude plugin marketplace update ${marketplaceName}\``;
}

function toCandidate(survey: Survey, source: Source, installation: Installation): Candidate {
  const { id, ids, marketplace } = installation;
  const fallback = source.mirrorsClaude ? (claudeDecision(survey, ids) ?? OFF_WITHOUT_KEY) : ON_BY_DEFAULT;
  const decision = configDecision(survey, ids) ?? fallback;
  const isFromRepository = source.origin === "project" || Boolean(marketplace?.isFromRepository);
  const candidate: Candidate = { id, formerIds: ids.slice(1), source, decision, tried: [], isFromRepository };
  const problem = source.mirrorsClaude ? catalogueProblem(installation) : undefined;
  if (problem) return { ...candidate, problem };

  const { name } = splitId(id);
  for (const { via, root, record } of places(survey, source, installation, decision)) {
    if (!candidate.tried.includes(root)) candidate.tried.push(root);
    if (survey.rootInputs.kind(root) !== "directory") continue;
    const entry = entryFor(marketplace, name, record);
    const format = source.isClaudesOwn && entry ? "claude" : "auto";
    return { ...candidate, resolvedVia: via, location: { root, name, format, entry } };
  }
  return { ...candidate, problem: `its files are not on this machine; run \`claude plugin install ${id}\`` };
}

export function discoverClaudeTree(survey: Survey, source: Source): Candidate[] {
  return readInstallations(survey, source).map((installation) => toCandidate(survey, source, installation));
}
