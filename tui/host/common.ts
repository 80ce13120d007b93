// What both hosts' `Sessions` share, such as the form of a transcript.
import { HIDDEN_SESSION_PREFIX } from "../../protocol/hidden-session.ts";
import { clip } from "../shared/text.ts";

export const SNAPSHOT_MESSAGES = 40;
export const SIDE_TITLE = `${HIDDEN_SESSION_PREFIX}side request`;
export const BUSY = "the running turn";

const TOOL_COLUMNS = 600;

export function spokenLine(role: string, text: string): string {
  return `${role}: ${text}`;
}

/** A test run's verdict comes last, so the end of the result is what is kept. */
export function toolLine(name: string, input: unknown, result: string): string {
  return `tool ${name} ${clip(JSON.stringify(input), TOOL_COLUMNS)}: ${result.slice(-TOOL_COLUMNS)}`;
}
