// The recall process. SQLite blocks its thread, so all of recall's work happens here and none in the daemon.
import { messageOf } from "../../protocol/text.ts";
import { Archive } from "./archive.ts";
import { locateDatabase, sideFilePath } from "./locate.ts";
import type { FromChild, RecallRequest, ToChild } from "./request.ts";

const REST_MS = 1000;
const idleMs = Number(process.argv[2]);

const archives = new Map<string, Archive>();
let isWorking = false;

const rest = setTimeout(() => {
  for (const archive of archives.values()) archive.rest();
}, REST_MS);
// The daemon ends this process, since only it knows that no request is on its way.
const idle = setTimeout(() => send({ type: "idle" }), idleMs);

function send(message: FromChild): void {
  process.send?.(message, (error: Error | null) => error && exit());
}

function exit(): never {
  for (const archive of archives.values()) archive.close();
  process.exit(0);
}

function archiveFor({ context, caller }: RecallRequest): Archive {
  const database = locateDatabase(context, caller?.message);
  const sideFile = sideFilePath(context.env, database);
  if (!archives.has(sideFile)) archives.set(sideFile, new Archive(database, sideFile));
  return archives.get(sideFile) as Archive;
}

/** One slice at a time, so that requests get their turn in between. */
function work(): void {
  isWorking = [...archives.values()].some((archive) => archive.step());
  if (isWorking) setImmediate(work);
  rest.refresh();
  idle.refresh();
}

process.on("message", ({ id, request }: ToChild) => {
  try {
    const reply = archiveFor(request).answer(request, (done, total) => send({ type: "progress", id, done, total }));
    send({ type: "reply", id, reply });
  } catch (error) {
    send({ type: "error", id, message: messageOf(error) });
  }
  idle.refresh();
  if (!isWorking) setImmediate(work);
  isWorking = true;
});
process.on("disconnect", exit);
// The daemon may have died while this process was starting.
if (!process.connected) exit();
