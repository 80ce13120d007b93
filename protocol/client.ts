// The one client of the daemon, for the shim, the TUI and the CLI. Every call settles.
import { BUILD_HEADER, build, MAX_REQUEST_BYTES, REQUEST_TOO_LARGE, STATUS_STEPPING_DOWN } from "./build.ts";
import { post } from "./connection.ts";
import type { Frame, Push, Question } from "./frames.ts";
import { bundlePath, launchDaemon } from "./launch.ts";
import { drainingSocketPath, type Environment, socketPath, socketProblem } from "./paths.ts";
import type { ReplyOf, RequestOf, RouteName } from "./routes.ts";

/**
 * - `unreachable`: the request never ran.
 * - `lost`: the daemon died or hung, and the request may have run.
 * - `refused`: the daemon answered with an error.
 */
export type FailureKind = "unreachable" | "lost" | "refused" | "aborted";

export class DaemonError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
  }
}

export interface CallOptions {
  signal?: AbortSignal;
  /** The request has no effects, so it may be sent again when its outcome is unknown. Default false. */
  repeatable?: boolean;
  /** Fail instead of starting a missing daemon. Default false. */
  neverStart?: boolean;
  /** How long the daemon may stay silent before it counts as hung. Default 5 s: several missed heartbeats. */
  silenceMs?: number;
  /** Receives what the daemon says besides its reply, possibly after the reply. */
  onPush?: (push: Push) => void;
  /** Answers what the daemon needs from the host. Without it, every question gets null. */
  onQuestion?: (question: Question) => Promise<unknown>;
  /** The connection is over, and no more pushes will come. */
  onClose?: () => void;
}

export interface Client {
  call<Route extends RouteName>(route: Route, body: RequestOf<Route>, options?: CallOptions): Promise<ReplyOf<Route>>;
}

const SILENCE_DEADLINE_MS = 5000;
const LAST_READ_MS = 100;
const NOT_ANSWERING = "The ocb daemon is not answering.";
const STOPPING = "The ocb daemon is stopping.";
const RELAUNCH_PAUSE_MS = 2000;
/** An older client may win the race to start the successor, which then has to step down in its turn. */
const MAX_LAUNCHES = 3;

/** Never throws: from inside a stream's listener, that would end the host's process. */
function parseFrame(line: string): Frame | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export function createClient(env: Environment, daemonEntry: string = bundlePath("ocb-daemon.js")): Client {
  const socket = socketPath(env);
  let launching: Promise<void> | undefined;
  let failedLaunch: { at: number; error: DaemonError } | undefined;
  let claimedBuild = build.time;

  function launch(): Promise<void> {
    const problem = socketProblem(socket);
    if (problem) return Promise.reject(new DaemonError("unreachable", problem));
    if (failedLaunch && Date.now() - failedLaunch.at < RELAUNCH_PAUSE_MS) return Promise.reject(failedLaunch.error);
    launching ??= launchDaemon(env, daemonEntry)
      .catch((cause: Error) => {
        failedLaunch = { at: Date.now(), error: new DaemonError("unreachable", cause.message) };
        throw failedLaunch.error;
      })
      .finally(() => {
        launching = undefined;
      });
    return launching;
  }

  async function answer(id: string, question: Question, options: CallOptions): Promise<void> {
    const value = await options.onQuestion?.(question).catch(() => null);
    const body = JSON.stringify({ id, value: value ?? null });
    // An id starts with the pid of the daemon that asks. If neither path leads to it, the call fails by itself.
    await send("answer", body, {})
      .catch(() => send("answer", body, {}, drainingSocketPath(socket, Number.parseInt(id, 10))))
      .catch(() => {});
  }

  function send(route: RouteName, body: string, options: CallOptions, path = socket): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const problem = socketProblem(socket, NOT_ANSWERING);
      if (problem) throw new DaemonError("unreachable", problem);
      if (options.signal?.aborted) throw new DaemonError("aborted", "The request was aborted.");
      let isSilent = false;
      let isAccepted = false;
      let isClosed = false;
      let isReplied = false;
      const close = (kind: FailureKind, message: string): void => {
        if (isClosed) return;
        isClosed = true;
        clearTimeout(silence);
        options.signal?.removeEventListener("abort", abort);
        // Does nothing once the reply has resolved the promise.
        reject(new DaemonError(kind, message));
        if (isAccepted) options.onClose?.();
      };
      const hangUp = (kind: FailureKind, message: string): void => {
        close(kind, message);
        disconnect();
      };
      const abort = (): void => hangUp("aborted", "The request was aborted.");
      const silence = setTimeout(() => {
        isSilent = true;
        // It may be this process that stood still. Timers run before reads, so what has arrived gets its turn.
        setTimeout(() => isSilent && hangUp("lost", NOT_ANSWERING), LAST_READ_MS);
      }, options.silenceMs ?? SILENCE_DEADLINE_MS);
      const refuseStranger = (): void => hangUp("refused", `What answers on ${socket} is no ocb daemon.`);
      const receive = (frame: Frame | undefined): void => {
        if (!frame) refuseStranger();
        else if ("reply" in frame) {
          // Nobody waits for what follows a reply, so it comes without heartbeats.
          isReplied = true;
          clearTimeout(silence);
          resolve(frame.reply);
        } else if ("error" in frame) reject(new DaemonError("refused", frame.error));
        else if ("push" in frame) options.onPush?.(frame.push);
        else void answer(frame.id, frame.question, options);
      };

      const headers = { "content-type": "application/json", [BUILD_HEADER]: String(claimedBuild) };
      const disconnect = post(
        { socket: path, path: `/rpc/${route}`, headers, body },
        {
          onSign() {
            isSilent = false;
            if (!isReplied && !isClosed) silence.refresh();
          },
          onStatus(status) {
            if (status === STATUS_STEPPING_DOWN) hangUp("unreachable", STOPPING);
            else if (Number.isNaN(status)) refuseStranger();
            else isAccepted = true;
          },
          onLine: (line) => receive(parseFrame(line)),
          // The daemon sends its headers before it runs anything with an effect.
          onClose: () => close(isAccepted ? "lost" : "unreachable", NOT_ANSWERING),
        },
      );
      options.signal?.addEventListener("abort", abort);
    });
  }

  async function call(route: RouteName, request: unknown, options: CallOptions = {}): Promise<unknown> {
    if (launching) await launching;
    const body = JSON.stringify(request);
    if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) throw new DaemonError("refused", REQUEST_TOO_LARGE);
    for (let launches = 0; ; launches++) {
      try {
        return await send(route, body, options);
      } catch (error) {
        const { kind, message } = error as DaemonError;
        if (options.neverStart || kind === "refused" || kind === "aborted") throw error;
        if (launches >= (message === STOPPING ? MAX_LAUNCHES : 1)) throw error;
        // After a downgrade no daemon of this client's build is to be had, and an older one is better than none.
        if (launches === MAX_LAUNCHES - 1) claimedBuild = 0;
        const launched = launch();
        if (kind === "lost" && !options.repeatable) {
          // A hook may have run, so this call fails; the next one waits for the new daemon and reports its failure.
          launched.catch(() => {});
          throw error;
        }
        await launched;
      }
    }
  }

  return { call } as Client;
}
