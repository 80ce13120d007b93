// A TUI whose server fails some requests. The real server runs behind a proxy that refuses them.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, describe, expect, test } from "vitest";
import { createHost, OPENCODE_HOSTS } from "../harness/index.ts";
import type { OpenCodeHost } from "../harness/opencode-host.ts";
import { useTerminal } from "./use-terminal.ts";

describe.each(OPENCODE_HOSTS)("on %s", (kind) => {
  let failing: RegExp | undefined;
  let server: OpenCodeHost;
  const proxy = createServer((request, response) => {
    const { method, url = "", headers } = request;
    if (failing?.test(`${method} ${url}`))
      return response.writeHead(500, { "content-type": "application/json" }).end('{"message":"Out of order"}');
    const upstream = forward(server.url + url, { method, headers }, (reply) => {
      response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  const rig = useTerminal(kind, async ({ sandbox, model }) => {
    server = await createHost(kind, sandbox, model).start();
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    rig.options.args = kind === "v1" ? ["attach", url] : ["--server", url];
    rig.options.env = { OPENCODE_PASSWORD: "test", OPENCODE_SERVER_PASSWORD: "test" };
  });
  afterAll(async () => {
    proxy.close().closeAllConnections();
    await server?.stop();
  });

  test("a list of sessions that does not load shows an error, with a retry", async () => {
    await rig.newSession();
    failing = /^GET .*\/session\?/;
    await rig.tui.command("Sessions: reload the list");
    await rig.tui.see("The list did not load");
    failing = undefined;
    await rig.tui.click("retry");
    await rig.tui.see("● Summary");
  });

  test("auto-approve covers the session alone when its family does not load", async () => {
    failing = /\/children|parentID=ses/;
    await rig.tui.click("○ auto-approve");
    await rig.tui.see("● auto-approve solo", "It covers this session only");
  });

  test.runIf(kind === "v2")("a send that fails is parked until the user sends it again", async () => {
    failing = /^POST .*\/prompt$/;
    await rig.tui.write("precious words");
    await rig.tui.click("+ queue");
    await rig.tui.see("1 parked", "Perhaps sent");
    failing = undefined;
    await rig.tui.click("1 parked");
    await rig.tui.see("Queue: 1 draft");
    rig.tui.press("Enter");
    await rig.tui.click("Send again");
    await rig.tui.see("Done.");
    expect(rig.prompts()).toEqual(["precious words"]);
  });
});
