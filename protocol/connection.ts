// One request on a connection of its own. In HTTP/1.0 a reply's body is simply all that follows its head, so a socket
// will do. Through Bun's `node:http`, the shim's start takes a third longer.
import { connect } from "node:net";

export interface Request {
  socket: string;
  path: string;
  headers: Record<string, string>;
  body: string;
}

export interface Listener {
  /** Any byte has arrived. */
  onSign(): void;
  /** NaN when what answers speaks no HTTP. */
  onStatus(status: number): void;
  onLine(line: string): void;
  onClose(): void;
}

const LINE_FEED = 0x0a;

/** Returns a function that hangs up. */
export function post({ socket, path, headers, body }: Request, listener: Listener): () => void {
  const connection = connect(socket);
  const partial: Buffer[] = [];
  let expected: "status" | "header" | "body" = "status";

  function receive(line: string): void {
    if (expected === "body") listener.onLine(line);
    else if (expected === "status") {
      expected = "header";
      listener.onStatus(Number(/^HTTP\/1\.\d (\d{3})/.exec(line)?.[1]));
    } else if (line === "\r") expected = "body";
  }

  connection.on("data", (chunk: Buffer) => {
    listener.onSign();
    const end = chunk.lastIndexOf(LINE_FEED);
    // An index comes in many chunks, and is decoded once.
    const text = end < 0 ? "" : Buffer.concat([...partial.splice(0), chunk.subarray(0, end)]).toString();
    partial.push(chunk.subarray(end + 1));
    for (const line of text.split("\n")) if (line && !connection.destroyed) receive(line);
  });
  for (const event of ["error", "end", "close"]) connection.on(event, listener.onClose);
  const fields = Object.entries({ ...headers, "content-length": Buffer.byteLength(body) });
  const head = [`POST ${path} HTTP/1.0`, ...fields.map(([name, value]) => `${name}: ${value}`)];
  connection.write(`${head.join("\r\n")}\r\n\r\n${body}`);
  return () => void connection.destroy();
}
