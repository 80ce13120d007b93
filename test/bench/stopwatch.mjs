// An OpenCode plugin that loads another and times it from inside the host. Each line of the log is [what, ms].
import { appendFileSync } from "node:fs";

const TIMED = ["config", "tool.execute.before", "tool.execute.after", "execute.before", "execute.after"];

async function timed(log, what, action) {
  const start = performance.now();
  const result = await action();
  appendFileSync(log, `${JSON.stringify([what, performance.now() - start])}\n`);
  return result;
}

function wrap(log, name, hook) {
  return TIMED.includes(name) ? (...args) => timed(log, args[0].tool ?? "start", () => hook(...args)) : hook;
}

export default {
  id: "stopwatch",
  async server(input, { entry, log }) {
    const hooks = await timed(log, "start", async () => (await import(entry)).default.server(input, {}));
    return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, wrap(log, name, hook)]));
  },
  setup(ctx) {
    const { entry, log } = ctx.options;
    const tool = { ...ctx.tool, hook: (name, hook) => ctx.tool.hook(name, wrap(log, name, hook)) };
    return timed(log, "start", async () => (await import(entry)).default.setup({ ...ctx, tool, options: {} }));
  },
};
