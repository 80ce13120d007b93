import { createInterface } from "node:readline";
import { UserError } from "../errors.ts";
import { resolveSettings } from "../index/project.ts";
import { grantTrust, revokeTrust } from "../index/trust.ts";
import { cliContext, print, printable, printJson } from "./output.ts";
import type { JsonOption } from "./project-status.ts";

/** The end of the input is a no. */
async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) {
    process.stdin.destroy();
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
}

export async function trust(options: JsonOption & { yes?: boolean; revoke?: boolean }): Promise<void> {
  const context = cliContext();
  const { survey, trust: status } = await resolveSettings(context);
  const { repository, items } = status;
  const finish = (state: string, text: string): void =>
    options.json ? printJson({ repository, state, items }) : print(text);
  if (options.revoke) {
    const wasTrusted = revokeTrust(context.env, repository);
    return finish("untrusted", `${repository} ${wasTrusted ? "is no longer" : "was not"} trusted.`);
  }
  if (status.state === "nothing") return finish("nothing", `${repository} brings nothing that needs trust.`);

  // A line break in a command must not pass for another item.
  const lines = [`${repository} brings:`, ...items.map((item) => `  ${item.replace(/\r?\n/g, " ⏎ ")}`), ""];
  (options.json ? console.error : console.log)(printable(lines.join("\n")));
  if (status.state === "trusted") return finish("trusted", "You trust all of it already.");
  if (!options.yes && !(await confirm("Its hooks, servers and commands will run as you. Trust it?"))) {
    throw new UserError("Nothing was trusted. Answer y, or pass --yes.");
  }
  grantTrust(context.env, survey.directory, status.fingerprint);
  finish("trusted", "Trusted. A change to its sources, hooks or servers will need your trust again.");
}
