// Drafts, rewrites, rates and the text that reaches the terminal.
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Draft } from "../../protocol/automation.ts";
import { applyRewrite, hasWords, rewritePrompt } from "../../tui/enchanter/rewrite.ts";
import { fromMarks, textOf, toMarks } from "../../tui/shared/draft.ts";
import { parseModel } from "../../tui/shared/model-setting.ts";
import { clip, columns, plain } from "../../tui/shared/text.ts";
import { rateLabel } from "../../tui/tps/meter.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const stringOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });
const text = (words: string) => ({ type: "text" as const, text: words });
const file = { type: "file" as const, label: "@a.ts", data: { uri: "file:///a.ts" } };
const paste = { type: "paste" as const, label: "[Pasted]", text: "one\ntwo" };

test("no control character survives, and a clipped line fits", () => {
  const hostile = stringOf("\x1b", "[", "]", "2J", "\x07", "\x9b", "\r", "\n", "\t", "\0", "\u202e", "é", " ");
  const property = fc.property(hostile, fc.nat(12), (raw, width) => {
    expect(plain(raw)).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    expect(columns(clip(raw, width))).toBeLessThanOrEqual(width);
  });
  fc.assert(property, SEEDED);
  expect([clip("abcde", 5), clip("abc\ndef", 5)]).toEqual(["abcde", "abc…"]);
});

test("a draft survives the trip through offsets, even where its labels are also typed out", () => {
  const words = stringOf("@a.ts", "[Pasted]", "日本", "\n", " ").filter(Boolean).map(text);
  const drafts = fc.array(fc.tuple(words, fc.constantFrom(file, paste))).map((pairs) => pairs.flat());
  const property = fc.property(drafts, (draft) => {
    const flat = toMarks(draft);
    expect(fromMarks(flat.text, flat.marks.toReversed())).toEqual(draft);
  });
  fc.assert(property, SEEDED);
});

test("whatever the model answers, a rewrite keeps each attachment exactly once", () => {
  const draft: Draft = [text("fix "), file, text(" with "), paste];
  const property = fc.property(stringOf("⟦1⟧", "⟦2⟧", "⟦3⟧", "word", " "), (answer) => {
    const marked = applyRewrite(draft, `Do ${answer}`).filter(({ type }) => type !== "text");
    expect(marked.toSorted((a, b) => a.type.localeCompare(b.type))).toEqual([file, paste]);
  });
  fc.assert(property, SEEDED);
  expect(rewritePrompt(draft)).toContain("fix ⟦1⟧ with ⟦2⟧");
});

test("a rewrite keeps a slash command, and needs words on both sides", () => {
  expect(textOf(applyRewrite([text("/review the diff")], "<draft>The whole diff</draft>"))).toBe(
    "/review The whole diff",
  );
  expect([hasWords([text("/review ")]), hasWords([file]), hasWords([text("/etc/hosts")])]).toEqual([
    false,
    false,
    true,
  ]);
  expect(() => applyRewrite([text("x")], " \n")).toThrow("empty");
});

test("a model is provider/model, and its id may hold slashes", () => {
  expect(parseModel("enchanter", "router/acme/big")).toEqual({ model: { provider: "router", id: "acme/big" } });
  for (const bad of [undefined, "", "gpt", "/gpt", "acme/"]) {
    expect(parseModel("enchanter", bad)).toEqual({
      problem: expect.stringContaining("plugins.enchanter.settings.model"),
    });
  }
});

test("the rate is live with enough samples, and else the last reply's average", () => {
  const samples = [0, 500, 1000].map((time) => ({ time, characters: 100 }));
  const reply = { tokens: 60, ms: 2000 };
  expect([rateLabel(samples, reply), rateLabel(samples.slice(0, 1), reply), rateLabel([])]).toEqual([
    "50 tok/s",
    "30 tok/s avg",
    undefined,
  ]);
});
