// Homes of any number of plugins, in the proportions and sizes of the large public marketplaces: per plugin about
// 0.9 commands, 1.6 agents and 1.5 skills, with descriptions of some 300 characters and bodies of some 6 KB.
import { join } from "node:path";
import { type Files, markdown, type Sandbox } from "./sandbox.ts";

const WORDS = `api audit build cache cloud code config data debug deploy design docs error event graph index infra
lint load log mobile model monitor network pattern pipeline plan policy query queue refactor release review schema
search secure service stream style test trace type update verify workflow`.split(/\s+/);

function proseSource(seed: number) {
  let state = seed;
  const word = () => {
    state = (state * 48_271) % 2_147_483_647;
    return WORDS[state % WORDS.length]!;
  };
  return { word, prose: (length: number) => Array.from({ length: Math.ceil(length / 6.6) }, word).join(" ") };
}

export function generatePlugin(at: number): Files {
  const { word, prose } = proseSource(at + 1000);
  const body = () => Array.from({ length: 60 }, () => prose(100)).join("\n");
  const several = (count: number, make: (name: string) => [string, string]) =>
    Array.from({ length: count }, (_, number) => make(`${word()}-${word()}-${at}-${number}`));
  const described = (name: string, more = {}) => markdown({ name, description: prose(300), ...more }, body());
  // Every sixteenth guards a tool that nothing calls.
  const hooks = { PreToolUse: [{ matcher: "NotebookEdit", hooks: [{ type: "command", command: "true" }] }] };
  return Object.fromEntries([
    ...several(at % 10 === 9 ? 0 : 1, (name) => [
      `commands/${name}.md`,
      markdown({ description: prose(80) }, `${body()}\n$ARGUMENTS`),
    ]),
    ...several(at % 5 < 3 ? 2 : 1, (name) => [`agents/${name}.md`, described(name, { model: "sonnet" })]),
    ...several(1 + (at % 2), (name) => [`skills/${name}/SKILL.md`, described(name)]),
    ...(at % 16 === 0 ? [["hooks/hooks.json", { hooks }]] : []),
  ]);
}

/** Writes what `claude plugin install` would for a folder marketplace, which takes far too long at this scale. */
export function installGenerated(sandbox: Sandbox, count: number) {
  const names = Array.from({ length: count }, (_, at) => `plugin-${at}`);
  sandbox.writeMarketplace(Object.fromEntries(names.map((name, at) => [name, generatePlugin(at)])));
  const time = new Date(0).toISOString();
  const record = (name: string) => ({
    scope: "user",
    installPath: join(sandbox.marketplace, name),
    version: "1.0.0",
    installedAt: time,
    lastUpdated: time,
  });
  const byId = (value: (name: string) => unknown) =>
    Object.fromEntries(names.map((name) => [`${name}@acme`, value(name)]));
  const acme = {
    source: { source: "directory", path: sandbox.marketplace },
    installLocation: sandbox.marketplace,
    lastUpdated: time,
  };
  sandbox.write({
    "home/.claude/plugins/known_marketplaces.json": { acme },
    "home/.claude/plugins/installed_plugins.json": { version: 2, plugins: byId((name) => [record(name)]) },
    "home/.claude/settings.json": { enabledPlugins: byId(() => true) },
  });
}
