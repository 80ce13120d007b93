import { plural } from "../../protocol/words.ts";
import { UserError } from "../errors.ts";
import { resolveProject } from "../index/project.ts";
import { checkInstallation } from "../setup/installation-checks.ts";
import { checkProject } from "../setup/project-checks.ts";
import { cliContext, printJson } from "./output.ts";
import type { JsonOption } from "./project-status.ts";
import { type Cell, printTable } from "./table.ts";

const COLORS = { ok: "green", warning: "yellow", fault: "red" } as const;

export async function doctor({ json }: JsonOption): Promise<void> {
  const findings = [...(await checkInstallation(process.env)), ...checkProject(await resolveProject(cliContext()))];
  const rows = findings.map(({ level, check, message, fix }): Cell[] => [
    [COLORS[level], level],
    check,
    fix ? `${message}\nFix: ${fix}` : message,
  ]);
  if (json) printJson({ findings });
  else printTable([], rows);
  const faults = findings.filter(({ level }) => level === "fault").length;
  if (faults > 0) throw new UserError(`${plural(faults, "fault")} found.`);
}
