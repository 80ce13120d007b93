// Recall's results for a terminal. Hints go to stderr, so that a pipe gets results alone.
import type { RecalledMessage, RecallQuery, RecallResult, ResultOf } from "../../protocol/recall.ts";
import { findMatch, formatTime, oneLine, preview } from "../recall/text.ts";
import { paint, print, printable, printJson } from "./output.ts";
import { type Cell, printTable } from "./table.ts";

const TITLE_LENGTH = 60;
const PREVIEW_LENGTH = 80;

function highlight(text: string, query: string): string {
  const span = findMatch(text, query);
  if (!span) return printable(oneLine(text));
  const [start, end] = span;
  const match = paint("inverse", oneLine(text.slice(start, end)));
  return printable(oneLine(text.slice(0, start))) + match + highlight(text.slice(end), query);
}

function heading({ id, role, time }: Omit<RecalledMessage, "parts">): string {
  return `${paint(role === "user" ? "green" : "cyan", role)} ${paint("dim", `${formatTime(time)} ${id}`)}`;
}

function printTitle(id: string, title: string): void {
  console.log(`${paint("bold", preview(title, TITLE_LENGTH))} ${paint("dim", id)}`);
}

function printSessions({ sessions }: ResultOf<"sessions">): void {
  const rows = sessions.map(({ id, time, user, assistant, title, directory }): Cell[] => [
    ["dim", id],
    formatTime(time),
    String(user),
    String(assistant),
    preview(title, TITLE_LENGTH),
    ["dim", oneLine(directory)],
  ]);
  printTable(["SESSION", "UPDATED", "USER", "ASSISTANT", "TITLE", "DIRECTORY"], rows);
}

function printHits({ hits, titles }: ResultOf<"hits">, query: string): void {
  for (const [index, { session, message, snippet, ...hit }] of hits.entries()) {
    if (session !== hits[index - 1]?.session) printTitle(session, titles[session] ?? "");
    console.log(`  ${heading({ id: message, ...hit })}\n    ${highlight(snippet, query)}`);
  }
}

function printPreviews({ session, messages }: ResultOf<"messages">): void {
  printTitle(session.id, session.title);
  const rows = messages.map(({ id, time, role, parts }): Cell[] => [
    ["dim", id],
    formatTime(time),
    role,
    preview(parts.join(" "), PREVIEW_LENGTH),
  ]);
  printTable(["MESSAGE", "TIME", "ROLE", "TEXT"], rows);
}

function printMessages({ session, messages }: ResultOf<"messages">): void {
  printTitle(session.id, session.title);
  for (const message of messages) {
    console.log(`\n${heading(message)}`);
    print(message.parts.join("\n\n"));
  }
}

export function printResult(result: RecallResult, query: RecallQuery): void {
  const items = result.kind === "sessions" ? result.sessions : result.kind === "hits" ? result.hits : result.messages;
  if (items.length === 0) {
    const isProjectOnly = result.kind !== "messages" && result.isProjectOnly;
    console.error(isProjectOnly ? "Nothing found in this project. --all covers every project." : "Nothing found.");
  } else if (result.kind === "sessions") printSessions(result);
  else if (result.kind === "hits") printHits(result, query.kind === "search" ? query.query : "");
  else if (query.kind === "messages") printPreviews(result);
  else printMessages(result);
  if (result.nextOffset !== undefined) console.error(`More: repeat with --offset ${result.nextOffset}.`);
}

export function printResultAsJson(result: RecallResult): void {
  const { nextOffset } = result;
  if (result.kind === "sessions") printJson({ sessions: result.sessions, nextOffset });
  else if (result.kind === "hits") printJson({ hits: result.hits, nextOffset });
  else printJson({ session: result.session, messages: result.messages, nextOffset });
}
