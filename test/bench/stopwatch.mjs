// An OpenCode plugin that loads another and times it from inside the host. Each line of the log is [what, ms].
import { appendFileSync } from "node:fs";

const CALLS = 60;

async function timed(log, what, action) {
  const start = performance.now();
  const result = await action();
  appendFileSync(log, `${JSON.stringify([what, performance.now() - start])}\n`);
  return result;
}

/**
 * Runs the plugin's own tool hooks while the host waits at the end of a turn. Timing real calls would also count
 * whatever the host does meanwhile. Nothing guards `read`, and one trivial hook guards `glob`.
 */
async function timeCalls(log, callTool) {
  for (const [tool, input] of Object.entries({
    read: { filePath: "file.txt", path: "file.txt" },
    glob: { pattern: "*" },
  })) {
    for (let at = 0; at < CALLS; at++) await timed(log, tool, () => callTool(tool, `${tool}-${at}`, { ...input }));
  }
}

export default {
  id: "stopwatch",
  async server(input, { entry, log }) {
    const hooks = await timed(log, "start", async () => (await import(entry)).default.server(input, {}));
    return {
      ...hooks,
      config: (config) => timed(log, "start", () => hooks.config(config)),
      "experimental.text.complete": ({ sessionID }) =>
        timeCalls(log, async (tool, callID, args) => {
          await hooks["tool.execute.before"]({ tool, sessionID, callID }, { args });
          await hooks["tool.execute.after"](
            { tool, sessionID, callID, args },
            { title: "", output: "text", metadata: {} },
          );
        }),
    };
  },
  async setup(ctx) {
    const { entry, log } = ctx.options;
    const hooks = {};
    const hook = (name, callback) => {
      hooks[name] = callback;
      return ctx.tool.hook(name, callback);
    };
    await ctx.session.hook("experimental.idle", ({ sessionID }) =>
      timeCalls(log, async (tool, id, input) => {
        await hooks["execute.before"]({ tool, sessionID, id, input });
        await hooks["execute.after"]({ tool, sessionID, id, input, status: "completed", result: { content: "text" } });
      }),
    );
    return timed(log, "start", async () =>
      (await import(entry)).default.setup({ ...ctx, tool: { ...ctx.tool, hook }, options: {} }),
    );
  },
};
