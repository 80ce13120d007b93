import { once } from "node:events";
import { createServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { post } from "../../protocol/connection.ts";
import { SEED, useTree } from "./tree.ts";

const tree = useTree();

test("a reply gives the same status and lines however it is cut, and never half a line", async () => {
  let pieces: Buffer[] = [];
  const socket = tree.at("s");
  const server = createServer(async (connection) => {
    await once(connection, "data");
    for (const piece of pieces) await new Promise((sent) => connection.write(piece, sent)).then(() => nextTurn());
    connection.end();
  }).listen(socket);
  onTestFinished(() => void server.close());
  await once(server, "listening");

  const lines = fc.array(fc.string({ unit: "grapheme" }).map((text) => JSON.stringify({ text })));
  await fc.assert(
    fc.asyncProperty(lines, fc.array(fc.nat()), async (sent, places) => {
      const reply = Buffer.from(
        `HTTP/1.1 201 Created\r\nA: b\r\n\r\n${sent.map((line) => `${line}\n\n`).join("")}{"cut`,
      );
      const cuts = [0, ...places.map((place) => place % reply.length)].sort((a, b) => a - b);
      pieces = cuts.map((from, at) => reply.subarray(from, cuts[at + 1]));
      const heard: unknown[] = [];
      const hear = (value: unknown) => void heard.push(value);
      await new Promise<void>((onClose) =>
        post({ socket, path: "/", headers: {}, body: "é" }, { onSign() {}, onStatus: hear, onLine: hear, onClose }),
      );
      expect(heard).toEqual([201, ...sent]);
    }),
    SEED,
  );
});
