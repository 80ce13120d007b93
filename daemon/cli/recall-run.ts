// Runs one `ocb recall` command against the daemon.
import { createClient } from "../../protocol/client.ts";
import type { Push } from "../../protocol/frames.ts";
import {
  MAX_RECALL_LIMIT,
  type RecallKind,
  type RecallQuery,
  type RecallResult,
  recallQuery,
} from "../../protocol/recall.ts";
import { UserError } from "../errors.ts";
import { cliContext } from "./output.ts";
import { printResult, printResultAsJson } from "./recall-print.ts";

const CLEAR_LINE = "\r\x1b[K";

function parseQuery(input: object): RecallQuery {
  const parsed = recallQuery.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new UserError(parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n"));
}

/** Progress goes to stderr: updated in place on a terminal, and as one line elsewhere. */
async function ask(query: RecallQuery): Promise<RecallResult> {
  const { stderr } = process;
  let isShown = false;
  const onPush = (push: Push): void => {
    if (push.type !== "progress") return;
    if (stderr.isTTY) stderr.write(`${CLEAR_LINE}Indexing sessions: ${push.done} of ${push.total}`);
    else if (!isShown) stderr.write(`Indexing ${push.total} sessions…\n`);
    isShown = true;
  };
  try {
    return await createClient(process.env).call(
      "recall",
      { context: cliContext(), query },
      { repeatable: true, onPush },
    );
  } finally {
    if (isShown && stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}

async function askForAllPages(query: RecallQuery & { kind: "transcript" }): Promise<RecallResult> {
  const page = await ask({ ...query, limit: MAX_RECALL_LIMIT });
  if (page.kind !== "messages" || page.nextOffset === undefined) return page;
  const rest = (await askForAllPages({ ...query, offset: page.nextOffset })) as typeof page;
  return { ...rest, messages: [...page.messages, ...rest.messages] };
}

export async function runRecall(kind: RecallKind, { json, all, ...input }: Record<string, unknown>): Promise<void> {
  const query = parseQuery({ ...input, ...(all ? { project: "all" } : {}), kind });
  const isWhole = query.kind === "transcript" && input.limit === undefined;
  const result = await (isWhole ? askForAllPages(query) : ask(query));
  // The messages around one are no page of anything.
  if (kind === "message" || kind === "context") result.nextOffset = undefined;
  if (json) printResultAsJson(result);
  else printResult(result, query);
}
