// `ocb sources`: the config in force. It loads no plugin of the user's.

import { existsSync } from "node:fs";
import { needsTrust } from "../../protocol/words.ts";
import { layerFiles } from "../config/layers.ts";
import { claudeDecision, configDecision } from "../discovery/enablement.ts";
import { objectOr } from "../files/json.ts";
import { resolveSettings } from "../index/project.ts";
import { cliContext, print, printJson } from "./output.ts";
import { diagnosticLine, type JsonOption } from "./project-status.ts";
import { printTable } from "./table.ts";

export async function sources({ json }: JsonOption): Promise<void> {
  const { survey, sources: found, trust } = await resolveSettings(cliContext());
  const claude = found.some(({ mirrorsClaude, enabled }) => mirrorsClaude && enabled) ? survey.claude : [];
  const files = [...layerFiles(survey.env, survey.repository.root), ...claude].map(({ scope, file }) => ({
    file,
    scope,
    exists: existsSync(file),
  }));
  const ids = [...survey.layers, ...claude].flatMap(({ values }) => Object.keys(objectOr(values.enabledPlugins)));
  const enabledPlugins = [...new Set([...ids, ...survey.config.blockedPlugins])].sort().map((id) => {
    const decision = configDecision(survey, [id]) ?? claudeDecision(survey, [id]);
    return { id, enabled: decision?.enabled, source: decision?.scope, sourceFile: decision?.file ?? null };
  });
  const described = found.map(({ path, label, format, enabled, origin, originFile, mirrorsClaude }) => {
    return {
      path,
      label,
      format,
      enabled,
      mode: mirrorsClaude ? "mirror-claude" : "installed",
      origin,
      originFile: originFile ?? null,
    };
  });
  const { diagnostics } = survey.inputs;
  if (json) return printJson({ files, sources: described, enabledPlugins, trust: trust.state, diagnostics });

  printTable(
    ["CONFIG FILE", "SCOPE", "STATE"],
    files.map(({ file, scope, exists }) => [file, scope, exists ? "read" : ["dim", "absent"]]),
  );
  print();
  printTable(
    ["SOURCE", "LABEL", "FORMAT", "MODE", "STATE", "FROM"],
    described.map((one) => [
      one.path,
      one.label,
      one.format,
      one.mode,
      one.enabled ? "on" : "off",
      one.originFile ?? one.origin,
    ]),
  );
  if (enabledPlugins.length > 0) {
    print();
    printTable(
      ["PLUGIN", "STATE", "DECIDED BY"],
      enabledPlugins.map((one) => [one.id, one.enabled ? "on" : "off", one.sourceFile ?? "plugin options"]),
    );
  }
  if (needsTrust({ trust })) print("\nThe repository's own sources are left out until you run `ocb trust`.");
  for (const diagnostic of diagnostics) console.error(diagnosticLine(diagnostic));
}
