// JSON as people save it: with comments and trailing commas.
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { MAX_JSON_DEPTH } from "../limits.ts";
import { Inputs } from "./inputs.ts";
import { looseNestsDeeper, nestsDeeper } from "./json-depth.ts";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOr(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function stringOr(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** A value that may be given once or as a list. */
export function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

/** Most files are strict JSON, which the engine reads ten times as fast. */
function parseStrict(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && !nestsDeeper(text, MAX_JSON_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function parseJsonObject(text: string): { value: JsonObject } | { problem: string } {
  const strict = parseStrict(text);
  if (strict) return { value: strict };
  if (!text.trim()) return { problem: "Is empty." };
  if (looseNestsDeeper(text, MAX_JSON_DEPTH)) return { problem: `Nests deeper than ${MAX_JSON_DEPTH} levels.` };
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const lines = text.slice(0, first.offset).split("\n");
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    return { problem: `Is not valid JSON: ${cause.toLowerCase()} at ${place}.` };
  }
  return isObject(value) ? { value } : { problem: "Must hold a JSON object." };
}

export function readJson(inputs: Inputs, file: string): JsonObject | undefined {
  const text = inputs.text(file);
  if (text === undefined) return undefined;
  const parsed = parseJsonObject(text);
  return "value" in parsed ? parsed.value : inputs.error(file, parsed.problem);
}

const lastGood = new Map<string, { value: JsonObject; read: Inputs }>();

/**
 * For files that switch guards on: one that is half written keeps its last good value. One that is unchanged is not
 * parsed again, so callers must not change the result.
 */
export function readJsonOrLastGood(inputs: Inputs, file: string): JsonObject | undefined {
  const known = lastGood.get(file);
  const read = known?.read.isFresh() ? known.read : new Inputs();
  const value = read === known?.read ? known.value : readJson(read, file);
  const failure = value ? undefined : read.diagnostics.at(-1);
  if (value) lastGood.set(file, { value, read });
  else if (!failure) lastGood.delete(file);
  else if (known) failure.message += " Its last good version stays in force.";
  inputs.include(read);
  return lastGood.get(file)?.value;
}
