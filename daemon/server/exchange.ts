// One request's side of the wire: its reply, and the pushes and questions around it.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { HEARTBEAT_MS } from "../../protocol/build.ts";
import { type AnswerTo, answers, type Frame, type Push, type Question } from "../../protocol/frames.ts";
import type { ReplyOf, RequestOf, RouteName } from "../../protocol/routes.ts";
import { UserError } from "../errors.ts";

export interface Exchange {
  /** Aborts when the client hangs up. */
  readonly signal: AbortSignal;
  /** Tells the client that the request may have effects from here on, so that it is never sent again. */
  commit(): void;
  push(push: Push): void;
  /** Resolves once it has left, or the client has. */
  pushEncoded(push: Encoded): Promise<void>;
  /** Resolves to null when the client cannot answer, hangs up or takes longer than the deadline. */
  ask<Asked extends Question>(question: Asked, deadlineMs?: number): Promise<AnswerTo<Asked["type"]> | null>;
  /** Keeps the stream open for pushes after the reply, until the promise settles. */
  hold(until: Promise<unknown>): void;
}

/** A large value that is JSON already, with the text around it. */
export class Encoded {
  constructor(
    private readonly opening: string,
    private readonly pieces: Buffer[],
    private readonly closing: string,
  ) {}

  lineAs(frame: "reply" | "push"): Buffer {
    return Buffer.concat([
      Buffer.from(`{"${frame}":${this.opening}`),
      ...this.pieces,
      Buffer.from(`${this.closing}}\n`),
    ]);
  }
}

export type Handler<Route extends RouteName> = (
  request: RequestOf<Route>,
  exchange: Exchange,
) => ReplyOf<Route> | Promise<ReplyOf<Route> | Encoded>;

export type Handlers<Route extends RouteName = RouteName> = { [Name in Route]: Handler<Name> };

const waitingForAnswer = new Map<string, (value: unknown) => void>();

export const serveAnswer: Handler<"answer"> = ({ id, value }) => {
  const settle = waitingForAnswer.get(id);
  if (!settle) throw new UserError("Nothing here waits for that answer.");
  settle(value);
  return {};
};

export function lineOf(frame: Frame): string {
  return `${JSON.stringify(frame)}\n`;
}

export class StreamExchange implements Exchange {
  private readonly hangUp = new AbortController();
  private readonly held: Promise<unknown>[] = [];
  private readonly heartbeat = setInterval(() => this.write("\n"), HEARTBEAT_MS);

  constructor(private readonly response: ServerResponse) {
    response.setHeader("content-type", "application/x-ndjson");
    response.on("close", () => {
      if (!response.writableFinished) this.hangUp.abort();
    });
  }

  get signal(): AbortSignal {
    return this.hangUp.signal;
  }

  commit(): void {
    if (!this.response.headersSent) this.response.flushHeaders();
  }

  push(push: Push): void {
    this.write(lineOf({ push }));
  }

  pushEncoded(push: Encoded): Promise<void> {
    return new Promise((resolve) => this.response.once("close", resolve).write(push.lineAs("push"), () => resolve()));
  }

  ask<Asked extends Question>(question: Asked, deadlineMs?: number): Promise<AnswerTo<Asked["type"]> | null> {
    if (this.signal.aborted || this.response.writableEnded) return Promise.resolve(null);
    // The pid lets the answer find this daemon after a successor has taken the socket.
    const id = `${process.pid}:${randomUUID()}`;
    return new Promise((resolve) => {
      const settle = (value: unknown): void => {
        clearTimeout(deadline);
        waitingForAnswer.delete(id);
        this.response.off("close", giveUp);
        resolve((answers[question.type].safeParse(value).data ?? null) as AnswerTo<Asked["type"]> | null);
      };
      const giveUp = (): void => settle(null);
      const deadline = deadlineMs === undefined ? undefined : setTimeout(giveUp, deadlineMs);
      waitingForAnswer.set(id, settle);
      this.response.on("close", giveUp);
      this.write(lineOf({ id, question }));
    });
  }

  hold(until: Promise<unknown>): void {
    this.held.push(until);
  }

  /** Sends the last frame that the client waits for, and resolves once nothing holds the stream. */
  async finish(frame: { reply: object } | { error: string }): Promise<void> {
    clearInterval(this.heartbeat);
    const line = "reply" in frame && frame.reply instanceof Encoded ? frame.reply.lineAs("reply") : lineOf(frame);
    if (this.held.length === 0) return void this.response.end(line);
    this.write(line);
    while (this.held.length > 0) await Promise.allSettled(this.held.splice(0));
    this.response.end();
  }

  private write(line: string | Buffer): void {
    if (!this.response.writableEnded) this.response.write(line);
  }
}
