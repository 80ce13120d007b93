// What the user can act on. A plugin author's mistakes go to the log and the status instead.
import type { Notice } from "../../protocol/notice.ts";
import { describeDiagnostic, TRUST_NOTICES } from "../../protocol/words.ts";
import type { Project } from "./project.ts";

export function noticesOf({ trust, strictError, diagnostics }: Project): Notice[] {
  const warning = TRUST_NOTICES[trust.state];
  const errors = strictError
    ? [strictError]
    : diagnostics.filter(({ level }) => level === "error").map(describeDiagnostic);
  return [
    ...(warning ? [{ level: "warning", text: warning } as const] : []),
    ...errors.map((text): Notice => ({ level: "error", text })),
  ];
}
