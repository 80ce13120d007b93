import type { z } from "zod";

/** The first thing wrong, in one clause. It names fields and types, never values, which may be secret. */
export function describeIssue(error: z.ZodError): string {
  const [issue] = error.issues;
  const message = issue?.message.replace(/^Invalid input: /, "") ?? "";
  return issue?.path.length ? `"${issue.path.join(".")}": ${message}` : message;
}
