// A generated 1.x database with the proportions of a real one: little conversation among much tool output.
import { OpenCodeDatabase, type Part } from "../recall/opencode-database.ts";

export const RARE_WORD = "quetzalcoatlus";
export const RARE_CJK = "数据库迁移";

const COMMON_WORDS = `the to and of in is that it for this with we on not be as file test function error you can now
  will should from if then are so but when return value type code run have use`.split(/\s+/);
const SYLLABLES = `con de re in ter ment tion er ing al pro com ex per ver sta ble ly an or en at is lo ra mi ne ti ca
  po ge da fi su bu ho wa ky ze jo qu`.split(/\s+/);

const PROJECTS = 10;
const MEAN_TURNS = 10.5;
const STEPS_PER_TURN = 5;
const TOOL_OUTPUT_CHARACTERS = 13_000;

export interface Shape {
  sessions: number;
  /** Multiplies the length of every message. */
  textScale: number;
}

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)]!;
/** Most values are small and a few are many times the mean. */
const around = (mean: number) => Math.ceil(mean * 0.5 * Math.log(random()) ** 2);

const VOCABULARY = [
  ...COMMON_WORDS,
  ...Array.from({ length: 50_000 }, () =>
    Array.from({ length: 2 + Math.floor(random() * 3) }, () => pick(SYLLABLES)).join(""),
  ),
];

/** Word frequencies follow Zipf's law. */
function prose(length: number) {
  let text = "";
  while (text.length < length) {
    text += VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1] + (random() < 0.08 ? ".\n" : " ");
  }
  return text;
}

export function generateDatabase(file: string, root: string, { sessions, textScale }: Shape) {
  seed = 1;
  const database = new OpenCodeDatabase(file, ["v1"]);
  const output = prose(1_000_000);
  let textBytes = 0;
  const say = (mean: number, suffix = "") => {
    const text = prose(around(mean) * textScale) + suffix;
    textBytes += Buffer.byteLength(text);
    return text;
  };
  const step = (): Part[] => [
    { type: "step-start" },
    ...(random() < 0.5 ? [say(750)] : []),
    ...Array.from({ length: 1 + Math.floor(random() * 3) }, () => ({
      type: "tool",
      state: { status: "completed", output: output.slice(0, around(TOOL_OUTPUT_CHARACTERS / 2)) },
    })),
    { type: "step-finish", reason: "tool-calls", tokens: { input: 1000, output: 100 } },
  ];
  const addSession = database.sql.transaction((index: number) => {
    const session = database.addSession({ directory: `${root}/project-${index % PROJECTS}`, title: prose(30) });
    const planted = index % 400 === 0 ? ` ${RARE_WORD} ${RARE_CJK}` : "";
    for (let turn = 0, turns = around(MEAN_TURNS); turn < turns; turn++) {
      database.addMessage(session, "user", say(250, turn === 0 ? planted : ""));
      for (let count = 0; count < STEPS_PER_TURN; count++) database.addMessage(session, "assistant", step());
    }
  });
  for (let index = 0; index < sessions; index++) addSession(index);
  database.sql.pragma("wal_checkpoint(TRUNCATE)");
  return { database, textBytes };
}
