// Results as text for a model: compact, within what the hosts pass on uncut, and naming the call that continues it.
import type { RecalledMessage, RecalledSession, RecallQuery, RecallResult, ResultOf } from "../../protocol/recall.ts";
import { UserError } from "../errors.ts";
import { boundary, formatTime, oneLine, preview } from "./text.ts";

interface Budget {
  bytes: number;
  lines: number;
}

/** The hosts cut at 50 KB or 2,000 lines. The rest is room for headings and hints. */
const PAGE: Budget = { bytes: 40_000, lines: 1600 };
const TITLE_LENGTH = 100;
const PREVIEW_LENGTH = 200;
const PROJECT_ONLY = ' Only the current project was covered; project: "all" covers every project.';

/** The longest start of the text that fits. */
function clip(text: string, { bytes, lines }: Budget): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return text.slice(0, boundary(text, read)).split("\n", lines).join("\n");
}

/** As many blocks as fit, and at least one. */
function paginate(blocks: string[], offset: number, nextOffset: number | undefined): string {
  const left = { ...PAGE };
  const overflow = blocks.findIndex((block, index) => {
    left.bytes -= Buffer.byteLength(block) + 1;
    left.lines -= block.split("\n").length;
    return index > 0 && (left.bytes < 0 || left.lines < 0);
  });
  const [shown, next] = overflow < 0 ? [blocks, nextOffset] : [blocks.slice(0, overflow), offset + overflow];
  return [...shown, ...(next === undefined ? [] : [`More: repeat this call with offset: ${next}.`])].join("\n");
}

function nothing(what: string, offset: number, isProjectOnly = false): string {
  return `No ${what}${offset > 0 ? ` at offset ${offset}` : ""}.${isProjectOnly ? PROJECT_ONLY : ""}`;
}

function quoted(title: string): string {
  return JSON.stringify(preview(title, TITLE_LENGTH));
}

function sessionLine({ id, time, title, user, assistant, directory, parent }: RecalledSession): string {
  const origin = `in ${oneLine(directory)}${parent ? `, child of ${parent}` : ""}`;
  return `${id} ${formatTime(time)} ${quoted(title)} ${user} user, ${assistant} assistant, ${origin}`;
}

function heading({ id, role, time }: Omit<RecalledMessage, "parts">): string {
  return `${id} ${role} ${formatTime(time)}`;
}

function messageBlock(message: RecalledMessage, budget: Budget, offset = 0): string {
  const { id, parts } = message;
  const text = parts.map((part, index) => (parts.length > 1 ? `[part ${index + 1}]\n${part}` : part)).join("\n");
  if (offset >= text.length) throw new UserError(`offset ${offset} is past the end of ${id}, at ${text.length}.`);
  const start = boundary(text, offset);
  const shown = clip(text.slice(start), budget);
  const end = start + shown.length;
  const rest = `\n[${text.length - end} more characters: session-message with message: "${id}", offset: ${end}]`;
  return `--- ${heading(message)}\n${shown}${end < text.length ? rest : ""}`;
}

function renderHits({ hits, titles, nextOffset, isProjectOnly }: ResultOf<"hits">, offset: number): string {
  if (hits.length === 0) return nothing("matches", offset, isProjectOnly);
  const blocks = hits.map(({ session, message, snippet, ...hit }, index) => {
    const title = session === hits[index - 1]?.session ? "" : `${session} ${quoted(titles[session] ?? "")}\n`;
    return `${title}  ${heading({ id: message, ...hit })}: ${oneLine(snippet)}`;
  });
  return paginate(blocks, offset, nextOffset);
}

function renderMessages({ messages, nextOffset }: ResultOf<"messages">, query: RecallQuery): string {
  if (query.kind === "context") {
    const share = { bytes: Math.floor(PAGE.bytes / messages.length), lines: Math.floor(PAGE.lines / messages.length) };
    const more = `More: session-transcript with offset: ${nextOffset}.`;
    return [...messages.map((message) => messageBlock(message, share)), ...(nextOffset ? [more] : [])].join("\n");
  }
  const { offset } = query;
  if (messages.length === 0) return nothing("messages", offset);
  if (query.kind === "message") return messageBlock(messages[0] as RecalledMessage, PAGE, offset);
  const blocks = messages.map((message) =>
    query.kind === "transcript"
      ? messageBlock(message, PAGE)
      : `${heading(message)}: ${preview(message.parts.join(" "), PREVIEW_LENGTH)}`,
  );
  return paginate(blocks, offset, nextOffset);
}

export function renderResult(result: RecallResult, query: RecallQuery): string {
  if (result.kind === "messages") return `${sessionLine(result.session)}\n${renderMessages(result, query)}`;
  const offset = "offset" in query ? query.offset : 0;
  if (result.kind === "hits") return renderHits(result, offset);
  if (result.sessions.length === 0) return nothing("sessions", offset, result.isProjectOnly);
  return paginate(result.sessions.map(sessionLine), offset, result.nextOffset);
}
