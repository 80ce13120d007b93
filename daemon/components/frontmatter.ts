// Markdown with YAML frontmatter, as loosely as Claude Code reads it.

import { parseDocument } from "yaml";
import { messageOf } from "../../protocol/text.ts";
import { isObject, type JsonObject } from "../files/json.ts";
import { MAX_FRONTMATTER_BYTES } from "../limits.ts";

export interface Markdown {
  fields: JsonObject;
  body: string;
  /** No repair was needed. */
  isStrictYaml: boolean;
  /** Why every field was dropped. */
  problem?: string;
}

const OPENING = /^---[ \t]*\n/;
const CLOSING = /^---[ \t]*(?:\n|$)/m;

const MISPLACED = /^---\s*\n(name|description|tools|allowed-tools|model):/;

/** A value that YAML would take for syntax, where the author meant text. */
const NEEDS_QUOTES = /[{}[\]*&#!|>%@`]|: |:$/;
const ALREADY_YAML = /^(".*"|'.*'|[|>][+-]?\d?|\[[^[\]]*\])$/;

function parseYaml(source: string, allowsDuplicates: boolean): JsonObject | string {
  try {
    const document = parseDocument(source, { uniqueKeys: !allowsDuplicates, logLevel: "silent", prettyErrors: false });
    const [error] = document.errors;
    // The opening fence is line 1.
    if (error) return `${error.message} at line ${source.slice(0, error.pos[0]).split("\n").length + 1}`;
    const value: unknown = document.toJS({ maxAliasCount: 100 }) ?? {};
    return isObject(value) ? value : "It is not a list of keys and values";
  } catch (error) {
    return messageOf(error);
  }
}

/** `key: plain text` or `key: "quoted text"`, where YAML can read nothing else into it. */
const SIMPLE_LINE = /^([a-zA-Z][\w-]{0,99}): (?:"([^"\\\p{C}]*)"|(\p{L}[^\p{C}]*))$/u;
const NOT_SIMPLE = /: | #|:$|\s$|^(true|false|null)$/i;

/** Most frontmatter is this simple, and the YAML parser is the larger part of loading a plugin. */
function parseSimple(source: string): JsonObject | undefined {
  const fields = new Map<string, string>();
  for (const line of source.split("\n").filter(Boolean)) {
    const [, key, quoted, plain] = SIMPLE_LINE.exec(line) ?? [];
    if (!key || fields.has(key) || NOT_SIMPLE.test(key) || NOT_SIMPLE.test(plain ?? "")) return undefined;
    fields.set(key, quoted ?? plain ?? "");
  }
  return Object.fromEntries(fields);
}

function repairLine(written: string): string {
  const line = written.replaceAll("\u00a0", " ");
  const [, key, value] = /^([\w-]+):[ \t]+(.+)$/.exec(line.trimEnd()) ?? [];
  if (value && NEEDS_QUOTES.test(value) && !ALREADY_YAML.test(value)) return `${key}: ${JSON.stringify(value)}`;
  return line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length));
}

export function splitMarkdown(text: string): { frontmatter?: string; body: string } {
  const clean = text.replace(/\r\n?/g, "\n");
  const rest = clean.replace(OPENING, "");
  const closing = rest === clean ? null : CLOSING.exec(rest);
  if (!closing) return { body: clean.trim() };
  return { frontmatter: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length).trim() };
}

export function parseMarkdown(text: string): Markdown {
  const { frontmatter, body } = splitMarkdown(text);
  if (frontmatter === undefined) {
    const problem = MISPLACED.test(body)
      ? "It must stand between two lines of ---, the first of them on line 1"
      : undefined;
    return { fields: {}, body, isStrictYaml: false, problem };
  }
  if (frontmatter.length > MAX_FRONTMATTER_BYTES) {
    return { fields: {}, body, isStrictYaml: false, problem: `It is larger than ${MAX_FRONTMATTER_BYTES / 1024} KiB` };
  }
  const strict = parseSimple(frontmatter) ?? parseYaml(frontmatter, false);
  const loose = (source: string, failed: JsonObject | string): JsonObject | string =>
    typeof failed === "string" ? parseYaml(source, true) : failed;
  const fields = loose(frontmatter.split("\n").map(repairLine).join("\n"), loose(frontmatter, strict));
  if (typeof fields === "string") return { fields: {}, body, isStrictYaml: false, problem: fields };
  return { fields, body, isStrictYaml: fields === strict };
}

export function textField(value: unknown): string | undefined {
  const isScalar = ["string", "number", "boolean"].includes(typeof value);
  return (isScalar && String(value).trim()) || undefined;
}

export function flagField(value: unknown): boolean | undefined {
  const text = textField(value)?.toLowerCase() ?? "";
  if (["true", "yes", "on", "1"].includes(text)) return true;
  return ["false", "no", "off", "0"].includes(text) ? false : undefined;
}

/** A YAML list, or text whose items are parted by commas or spaces outside parentheses. */
export function listField(value: unknown): string[] {
  const items: string[] = [];
  for (const entry of Array.isArray(value) ? value : [value]) {
    let item = "";
    let depth = 0;
    for (const character of textField(entry) ?? "") {
      if (character === "(") depth++;
      if (character === ")") depth = Math.max(0, depth - 1);
      if (depth === 0 && /[\s,]/.test(character)) {
        items.push(item);
        item = "";
      } else item += character;
    }
    items.push(item);
  }
  return items.filter(Boolean);
}
