// The one way that a plugin's program is run: in a process group of its own, with bounded time and output.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import type { Environment } from "../../protocol/paths.ts";
import { MAX_PROCESS_OUTPUT_BYTES } from "../limits.ts";

export interface ProcessOptions {
  cwd: string;
  env: Environment;
  input?: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  /** Absent when the program did not end by itself. */
  code?: number;
  stdout: string;
  stderr: string;
  /** Why there is no code, as a clause: "timed out after 3 s". */
  failure?: string;
  isTimedOut?: boolean;
}

/** After the program exits, a child that it left behind may hold its pipes open. Output ends at this much silence. */
const QUIET_MS = 50;
const MAX_DRAIN_MS = 1000;
const KILL_GRACE_MS = 200;

const runningGroups = new Set<number>();

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // The group has ended.
  }
}

process.on("exit", () => {
  for (const pid of runningGroups) signalGroup(pid, "SIGKILL");
});

export function timedOut(timeoutMs: number): Pick<ProcessResult, "failure" | "isTimedOut"> {
  return { failure: `timed out after ${timeoutMs / 1000} s`, isTimedOut: true };
}

function drain(streams: Readable[]): Promise<void> {
  const open = streams.filter((stream) => !stream.readableEnded);
  if (open.length === 0) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(quiet);
      clearTimeout(limit);
      // Timers run before reads, so after a stall the pipes get one more turn.
      setImmediate(resolve);
    };
    const quiet = setTimeout(finish, QUIET_MS);
    const limit = setTimeout(finish, MAX_DRAIN_MS);
    for (const stream of open) stream.on("data", () => quiet.refresh());
    void Promise.allSettled(open.map((stream) => once(stream, "end"))).then(finish);
  });
}

/** Not execa: that takes half as long again, and its timeout and output handling wait for a hook's children. */
async function start(
  file: string,
  args: string[],
  options: Pick<ProcessOptions, "cwd" | "env">,
): Promise<ChildProcessWithoutNullStreams | string> {
  try {
    const child = spawn(file, args, { ...options, detached: true });
    await once(child, "spawn");
    return child;
  } catch (error) {
    return String((error as NodeJS.ErrnoException).code);
  }
}

export async function runProcess(file: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, timeoutMs, signal } = options;
  if (signal?.aborted) return { stdout: "", stderr: "", failure: "was aborted" };
  const child = await start(file, args, { cwd, env });
  if (typeof child === "string") return { stdout: "", stderr: "", failure: `could not start ${file} (${child})` };

  const pid = child.pid as number;
  runningGroups.add(pid);
  let stopped: Pick<ProcessResult, "failure" | "isTimedOut"> | undefined;
  const stop = (why: NonNullable<typeof stopped>): void => {
    if (stopped) return;
    stopped = why;
    signalGroup(pid, "SIGTERM");
    setTimeout(signalGroup, KILL_GRACE_MS, pid, "SIGKILL");
  };
  const abort = (): void => stop({ failure: "was aborted" });
  const deadline = setTimeout(() => stop(timedOut(timeoutMs)), timeoutMs);
  signal?.addEventListener("abort", abort);

  let bytes = 0;
  let isCollecting = true;
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    // Goes on reading after the result, since a closed pipe would end a child that was left running on purpose.
    stream.on("data", (chunk: Buffer) => {
      if (!isCollecting) return;
      bytes += chunk.length;
      if (bytes <= MAX_PROCESS_OUTPUT_BYTES) chunks.push(chunk);
      else stop({ failure: `wrote more than ${MAX_PROCESS_OUTPUT_BYTES / 2 ** 20} MiB` });
    });
    return chunks;
  });
  // A program is free to ignore its input.
  child.stdin.on("error", () => {}).end(input);

  const [code, endedBy] = (await once(child, "exit")) as [number | null, string | null];
  clearTimeout(deadline);
  signal?.removeEventListener("abort", abort);
  runningGroups.delete(pid);
  if (!stopped) await drain([child.stdout, child.stderr]);
  isCollecting = false;
  if (stopped) return { stdout: "", stderr: "", ...stopped };
  const output = {
    stdout: Buffer.concat(stdout.splice(0)).toString(),
    stderr: Buffer.concat(stderr.splice(0)).toString(),
  };
  return code === null ? { ...output, failure: `was ended by ${endedBy}` } : { ...output, code };
}
