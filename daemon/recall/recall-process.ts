// The daemon's end of the recall process: starts it on demand, and settles every request whatever becomes of it.
import { type ChildProcess, fork } from "node:child_process";
import { bundlePath } from "../../protocol/launch.ts";
import { UserError } from "../errors.ts";
import { log } from "../log.ts";
import type { Exchange } from "../server/exchange.ts";
import type { FromChild, RecallReply, RecallRequest, ToChild } from "./request.ts";

const IDLE_MS = 2 * 60_000;
/** Almost all that it allocates is short-lived, and V8 would otherwise let that pile up. */
const NODE_FLAGS = ["--max-semi-space-size=4"];

type Listener = Pick<Exchange, "push">;

interface Pending {
  listener: Listener;
  resolve(reply: RecallReply): void;
  reject(error: Error): void;
}

export class RecallProcess {
  private child?: ChildProcess;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  constructor(
    private readonly entry: string,
    private readonly idleMs: number,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  ask(request: RecallRequest, listener: Listener): Promise<RecallReply> {
    return new Promise((resolve, reject) => {
      this.child ??= this.start();
      const id = ++this.lastId;
      this.pending.set(id, { listener, resolve, reject });
      this.child.send({ id, request } satisfies ToChild);
    });
  }

  private start(): ChildProcess {
    const child = fork(this.entry, [String(this.idleMs)], {
      execArgv: NODE_FLAGS,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const fail = (cause: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      child.kill();
      log.warn({ cause }, "The recall process ended.");
      const error = new UserError(`The recall process ended before it answered (${cause}). Try again.`);
      for (const { reject } of this.pending.values()) reject(error);
      this.pending.clear();
    };
    child.on("error", (error) => fail(error.message));
    child.on("exit", (code, signal) => fail(signal ?? `exit code ${code}`));
    child.on("message", (message: FromChild) => this.child === child && this.receive(message));
    return child;
  }

  private receive(message: FromChild): void {
    if (message.type === "idle") {
      if (this.pending.size > 0) return;
      this.child?.disconnect();
      this.child = undefined;
      return;
    }
    const pending = this.pending.get(message.id);
    if (message.type === "progress") {
      pending?.listener.push({ type: "progress", done: message.done, total: message.total });
      return;
    }
    this.pending.delete(message.id);
    if (message.type === "reply") pending?.resolve(message.reply);
    else pending?.reject(new UserError(message.message));
  }
}

export const recallProcess = new RecallProcess(bundlePath("recall.js"), IDLE_MS);
