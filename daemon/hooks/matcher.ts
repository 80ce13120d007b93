// Claude's matchers: empty or `*` for all, a list of exact names, or an unanchored regular expression.
import { createContext, Script } from "node:vm";
import { MAX_MATCHER_MS } from "../limits.ts";
import { log } from "../log.ts";

const NAME_LIST = /^[\w ,|-]+$/;
const MAX_REMEMBERED = 10_000;

/** Long enough that a pattern which backtracks without bound shows it when it is loaded. */
const PROBE = `mcp__${"a".repeat(48)}__${"a_".repeat(24)}!`;

const results = new Map<string, boolean | undefined>();
const test = new Script("new RegExp(matcher).test(value)");
let sandbox: { matcher?: string; value?: string } | undefined;

/** Undefined when the expression is invalid or too slow. A plugin's pattern must not stall every project's hooks. */
function testExpression(matcher: string, value: string): boolean | undefined {
  const key = `${matcher}\0${value}`;
  if (results.has(key)) return results.get(key);
  sandbox ??= createContext({});
  let result: boolean | undefined;
  const spent = process.cpuUsage();
  try {
    result = test.runInContext(Object.assign(sandbox, { matcher, value }), { timeout: MAX_MATCHER_MS });
  } catch (error) {
    // The deadline is by the clock, so a busy machine can miss it on a pattern that is fine.
    const isStarved = process.cpuUsage(spent).user < (MAX_MATCHER_MS * 1000) / 10;
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" && isStarved)
      return testExpression(matcher, value);
    log.warn({ matcher }, "A matcher is invalid or too slow.");
  }
  if (results.size >= MAX_REMEMBERED) results.clear();
  results.set(key, result);
  return result;
}

export function matchesAll(matcher: string): boolean {
  return matcher === "" || matcher === "*";
}

export function isExpression(matcher: string): boolean {
  return !matchesAll(matcher) && !NAME_LIST.test(matcher);
}

export function listedNames(matcher: string): string[] {
  return matcher.split(/[|,]/).map((name) => name.trim());
}

export function matcherProblem(matcher: string): string | undefined {
  if (!isExpression(matcher) || testExpression(matcher, PROBE) !== undefined) return undefined;
  return `its matcher is not a valid regular expression, or takes over ${MAX_MATCHER_MS} ms`;
}

/** The subagent tool answers to its former name too. */
export function matches(matcher: string, value: string): boolean {
  if (matchesAll(matcher)) return true;
  const values = value === "Agent" ? [value, "Task"] : [value];
  if (!isExpression(matcher)) return listedNames(matcher).some((name) => values.includes(name));
  return values.some((one) => testExpression(matcher, one));
}
