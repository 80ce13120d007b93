// Properties of the parsers. Each run uses the same seed.
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDocument, stringify } from "yaml";
import { listField, parseMarkdown } from "../../daemon/components/frontmatter.ts";
import { keepValidKeys } from "../../daemon/config/layers.ts";
import { configSchema } from "../../daemon/config/schema.ts";
import { UserError } from "../../daemon/errors.ts";
import { buildScript } from "../../daemon/expansion/shell-script.ts";
import { cutTemplate, splitArguments, textOf } from "../../daemon/expansion/template.ts";
import { parseJsonObject } from "../../daemon/files/json.ts";
import { applyJsonEdit } from "../../daemon/files/json-edits.ts";
import { matches } from "../../daemon/hooks/matcher.ts";
import { parsePatch } from "../../daemon/hooks/patch.ts";
import { emptyVerdict, mergeVerdicts } from "../../daemon/hooks/verdict.ts";
import { covers, touches } from "../../daemon/permissions/claude-rules.ts";
import { matchesWildcard } from "../../daemon/permissions/wildcard.ts";
import { SEED } from "./tree.ts";

const word = fc.stringMatching(/^[a-z]{1,8}$/);
const from = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const syntax = from(
  ..."ab $`\"'\\;&|<>(){}[]*?!#~=\n-",
  "$(echo RAN)",
  "`echo RAN`",
  "!`echo RAN`",
  "$0",
  "${V}",
  "END",
  "é",
);
const cut = (template: string, args: string) =>
  cutTemplate(template, { arguments: args, argumentNames: [], variables: { V: "value" } });

describe("frontmatter", () => {
  const fields = fc.dictionary(word, fc.oneof(fc.string(), fc.boolean(), fc.array(word)), {
    minKeys: 1,
    noNullPrototype: true,
  });

  test("what YAML wrote comes back, with any line ending", () =>
    fc.assert(
      fc.property(fields, fc.constantFrom("\n", "\r\n"), (given, ending) => {
        const text = `---\n${stringify(given)}---\nBody\n---\nMore\n`.replaceAll("\n", ending);
        expect(parseMarkdown(text)).toEqual({ fields: given, body: "Body\n---\nMore", isStrictYaml: true });
      }),
      SEED,
    ));

  test("a line of prose with colons and brackets is its own value", () =>
    fc.assert(
      fc.property(from(..."ab:[]{}*&@`,", ": ", " b"), (middle) => {
        const description = `Use: ${middle}x`;
        expect(parseMarkdown(`---\nname: n\ndescription: ${description}\ntools: [a, b]\n---\n`).fields).toEqual({
          name: "n",
          description,
          tools: ["a", "b"],
        });
      }),
      SEED,
    ));

  test("whatever is valid YAML reads as YAML reads it", () => {
    const value = from(..."aé1 :#\"'\\-,[{\t\u00a0", "true", "Null");
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.constantFrom("a", "b-c", "true"), value), { minLength: 1, maxLength: 2 }),
        (lines) => {
          const source = lines.map(([key, text]) => `${key}: ${text}\n`).join("");
          const document = parseDocument(source, { logLevel: "silent" });
          fc.pre(document.errors.length === 0);
          expect(parseMarkdown(`---\n${source}---\n`).fields).toEqual(document.toJS());
        },
      ),
      { ...SEED, numRuns: 2000 },
    );
  });

  test("nothing makes it throw or lose the body", () =>
    fc.assert(
      fc.property(from(..."a:- \t\n[]{}\"'*&!|>#?%", "a: "), (junk) => {
        expect(parseMarkdown(`---\nk: ${junk}\n---\nBody`).body).toMatch(/Body$/);
      }),
      SEED,
    ));

  test("a tool list splits outside parentheses", () => {
    expect(listField("Bash(git add:*, x) Read,Write  Edit(a (b) c)")).toEqual([
      "Bash(git add:*, x)",
      "Read",
      "Write",
      "Edit(a (b) c)",
    ]);
  });
});

describe("JSON and config", () => {
  test("comments and trailing commas change nothing", () =>
    fc.assert(
      fc.property(fc.dictionary(word, fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 }), (value) => {
        const text = JSON.stringify(value, null, 1);
        fc.pre(!text.includes("__proto__"));
        expect(parseJsonObject(`// A\n${text.replace(/\n\}$/, ", /* B */\n}")}`)).toEqual({ value: JSON.parse(text) });
      }),
      SEED,
    ));

  test("an edit keeps every comment, and undoing it gives the text back", () => {
    const gap = fc.constantFrom("", " ", "\n  ", " /* c */ ", " // c\n  ", "\r\n\t");
    const paths = [["list", -1], ["key"], ["map", "key"], ["deep", "er", "key"]];
    fc.assert(
      fc.property(
        fc.array(gap, { minLength: 8, maxLength: 8 }),
        fc.constantFrom("", ","),
        fc.constantFrom(...paths),
        (gaps, comma, path) => {
          const [a, b, c, d, e, f, g, h] = gaps;
          const text = `{${a}"list": [${b}1${c}${comma}${d}],${e}"map": {"x": 1${f}}${comma}${g}}${h}`;
          const added = applyJsonEdit(text, { path, value: "new" });
          const read = (from: string) => (parseJsonObject(from) as any).value;
          const place = path.map((key) => (key === -1 ? 1 : key));
          expect(place.reduce((value, key) => value[key], read(added))).toBe("new");
          const undone = applyJsonEdit(added, { path: path[0] === "deep" ? ["deep"] : place, value: undefined });
          expect(undone.replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
          expect(read(undone)).toEqual(read(text));
        },
      ),
      SEED,
    );
  });

  test("whatever a layer holds, what is kept of it is valid", () => {
    const key = fc.constantFrom(
      ...Object.keys(configSchema.shape),
      "path",
      "timeout",
      "tps",
      "enabled",
      "source",
      "other",
    );
    fc.assert(
      fc.property(
        fc.object({ key, maxDepth: 3, values: [fc.boolean(), word, fc.integer(), fc.constant(null)] }),
        (raw) => {
          expect(configSchema.safeParse(keepValidKeys(raw, () => {})).success).toBe(true);
        },
      ),
      SEED,
    );
  });
});

describe("arguments", () => {
  test("quoted words split back into themselves", () =>
    fc.assert(
      fc.property(fc.array(syntax), (words) => {
        expect(splitArguments(words.map((one) => `"${one.replace(/["\\]/g, "\\$&")}"`).join("  "))).toEqual(words);
      }),
      SEED,
    ));

  test("they come through as they are, and never open a shell block", () =>
    fc.assert(
      fc.property(syntax, (args) => {
        const segments = cut("[ $ARGUMENTS ] ${V}", args);
        expect(segments.map(({ isShell, pieces }) => [isShell, textOf(pieces)])).toEqual([
          [false, `[ ${args} ] value`],
        ]);
      }),
      SEED,
    ));

  test.each<[string, (args: string) => string]>([
    ["printf '<%s>' x $ARGUMENTS", (args) => ["x", ...splitArguments(args)].map((one) => `<${one}>`).join("")],
    ['printf %s "a$ARGUMENTS"', (args) => `a${args}`],
    ["printf %s 'a$ARGUMENTS'", (args) => `a${args}`],
    ['v=$ARGUMENTS; printf %s "$(printf %s "$v" "$ARGUMENTS".)"', (args) => `${args}${args}.`],
    ["cat <<END\n$ARGUMENTS\nEND", (args) => `${args}\n`],
    ["cat <<'END'\n$ARGUMENTS\nEND", (args) => `${args}\n`],
    ["printf a # $ARGUMENTS", () => "a"],
  ])("bash gets them as text, or they are refused, in: %s", (block, expected) => {
    let ran = 0;
    fc.assert(
      fc.property(syntax, (args) => {
        let script: string;
        try {
          script = buildScript(cut(`\`\`\`!\n${block}\n\`\`\``, args)[1]!.pieces);
        } catch (error) {
          return expect(error).toBeInstanceOf(UserError);
        }
        ran++;
        expect(
          execFileSync("bash", ["-c", script], {
            encoding: "utf8",
            env: { PATH: "/usr/bin:/bin" },
            cwd: "/",
            stdio: "pipe",
          }),
        ).toBe(expected(args));
      }),
      { ...SEED, numRuns: 60 },
    );
    expect(ran).toBeGreaterThan(45);
  });

  test.each([
    ["echo $(( $0 + 1 ))", "x"],
    ["[[ $0 -eq 1 ]]", "a[$(id)]"],
    ["cat <<'END'\n$ARGUMENTS\nEND", "END\nid"],
    ["cat <<'END'\n$ARGUMENTS\nEND", "END\n#"],
  ])("%j refuses %j", (block, args) => {
    expect(() => buildScript(cut(`\`\`\`!\n${block}\n\`\`\``, args)[1]!.pieces)).toThrow(UserError);
  });
});

describe("rules", () => {
  const places = { directory: "/p", home: "/h" };
  const callOf = (name: string, input: Record<string, unknown>) => ({
    name,
    input,
    cwd: "/p",
    permission: "",
    isBuiltIn: true,
  });

  test("a wildcard matches what its regular expression would", () =>
    fc.assert(
      fc.property(from(..."ab*? "), from(..."ab "), (pattern, text) => {
        const source = pattern.replace(/ \*$/, "\0").replaceAll("?", ".").replaceAll("*", ".*").replace("\0", "( .*)?");
        fc.pre(!pattern.endsWith(" * *"));
        expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${source}$`).test(text));
      }),
      SEED,
    ));

  test("a hidden subcommand is always touched and never covered", () => {
    const hiding = [
      "git a; X",
      "git a && X",
      "git a | X",
      "git a\nX",
      "git $( X )",
      'git "`X`"',
      "(git a; X)",
      "if git a; then X; fi",
      "git a <(X)",
      "git a & A=1 X",
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...hiding), { minLength: 1, maxLength: 3 }), (layers) => {
        fc.pre(layers.filter((layer) => layer.includes("`")).length < 2);
        const call = callOf("Bash", {
          command: layers.reduce(
            (inner, layer) =>
              layer.replace(/(A=1 )?X/, () => (inner === "rm b" && layer.includes("A=1") ? "A=1 rm b" : inner)),
            "rm b",
          ),
        });
        expect([touches(["Bash(rm:*)"], call, places), covers(["Bash(git *)"], call, places)]).toEqual([true, false]);
      }),
      SEED,
    );
  });

  test.each([
    ["git add . && git add 'a b' 2>&1 >/dev/null", true],
    ["git addx", false],
    ["git add > file", false],
    ["GIT_DIR=x git add", false],
    ["git add 'open", false],
  ])("Bash(git add:*) covers %s: %s", (command, expected) => {
    expect(covers(["Bash(git add:*)"], callOf("Bash", { command }), places)).toBe(expected);
  });

  test.each([
    ["Edit(*.ts)", "/p/a/b.ts", true],
    ["Edit(src/**)", "/p/src/a/b", true],
    ["Edit(/src)", "/p/src/a", true],
    ["Edit(src/*.ts)", "/p/lib/src/a.ts", false],
    ["Edit(~/.ssh/*)", "/h/.ssh/key", true],
    ["Edit(//etc/**)", "/etc/passwd", true],
    ["Read(*.ts)", "/p/a.ts", false],
  ])("%s on a write of %s: %s", (rule, file_path, expected) => {
    expect(touches([rule], callOf("Write", { file_path }), places)).toBe(expected);
  });

  test("a list of names matches those names alone", () =>
    fc.assert(
      fc.property(fc.array(word, { minLength: 1 }), word, fc.constantFrom("|", ", "), (names, name, separator) => {
        expect([matches(names.join(separator), names[0]!), matches(names.join(separator), name)]).toEqual([
          true,
          names.includes(name),
        ]);
      }),
      SEED,
    ));
});

describe("hooks", () => {
  test("a patch yields each of its files, whatever its lines say", () => {
    const line = from(..."a* +-@", "*** Add File: x").map((text) => `+${text}`);
    const change = fc.record({
      verb: fc.constantFrom("Add", "Update"),
      path: fc.stringMatching(/^[a-zé/][a-zé/ ]{0,8}[a-z]$/),
      lines: fc.array(line),
    });
    fc.assert(
      fc.property(fc.array(change, { minLength: 1 }), (changes) => {
        const text = [
          "*** Begin Patch",
          ...changes.flatMap(({ verb, path, lines }) => [`*** ${verb} File: ${path}`, ...lines]),
          "*** End Patch",
        ].join("\n");
        expect(parsePatch(text)).toMatchObject(
          changes.map(({ path, lines }) => ({ path, after: lines.map((one) => one.slice(1)) })),
        );
      }),
      SEED,
    );
  });

  test("deny beats ask, and ask beats allow, in any order", () =>
    fc.assert(
      fc.property(fc.array(fc.constantFrom("blocks", "asks", "allowed")), (kinds) => {
        const merged = mergeVerdicts(kinds.map((kind) => ({ ...emptyVerdict(), [kind]: ["x"] })));
        const order = ["blocks", "asks", "allowed"] as const;
        expect(order.filter((kind) => merged[kind].length > 0)).toEqual(
          order.filter((kind) => kinds.includes(kind)).slice(0, 1),
        );
      }),
      SEED,
    ));
});
