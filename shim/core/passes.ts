// The daemon's word that a tool's calls need not be put to it. Each use checks the disk, as the daemon would.
import type { Pass, ToolCall } from "../../protocol/session.ts";
import { stampsHold } from "../../protocol/stamps.ts";
import type { Session } from "./session.ts";

function keyOf({ agent, family }: Session, { tool }: ToolCall): string {
  return JSON.stringify([tool, agent, family.invoked, family.allowedTools, family.disallowedTools]);
}

export class Passes {
  private held = new Map<string, Pass>();

  covers(session: Session, call: ToolCall): boolean {
    const pass = this.held.get(keyOf(session, call));
    const fits = ([field, pattern]: [string, string]): boolean => {
      const value = call.input[field] ?? "";
      return typeof value === "string" && new RegExp(pattern, "s").test(value);
    };
    return pass !== undefined && Object.entries(pass.fields).every(fits) && stampsHold(pass);
  }

  /** Call before asking: a pass counts for the state that it was asked in, unless all were dropped meanwhile. */
  keeperFor(session: Session, call: ToolCall): (pass: Pass | undefined) => void {
    const { held } = this;
    const key = keyOf(session, call);
    return (pass) => void (pass ? held.set(key, pass) : held.delete(key));
  }

  dropAll(): void {
    this.held = new Map();
  }
}
