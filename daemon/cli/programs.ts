// The entry of the bundle that both commands share. Each part is evaluated only when it is imported.
import type { ClientContext } from "../../protocol/context.ts";
import { runProgram } from "./output.ts";

export async function ocb(): Promise<void> {
  await runProgram((await import("./ocb.ts")).program);
}

export async function ocbDaemon(): Promise<void> {
  await runProgram((await import("./ocb-daemon.ts")).program);
}

/** For the build: runs the code of a start and a first request, since V8 caches only what it has compiled. */
export async function rehearse(context: ClientContext): Promise<void> {
  await Promise.all([import("./ocb.ts"), import("./ocb-daemon.ts"), import("./list.ts"), import("pino")]);
  await import("../lifecycle/run.ts");
  await (await import("../server/app.ts")).createApp().ready();
  const project = await (await import("../index/open-projects.ts")).currentProject(context);
  const view = (await import("../index/view.ts")).currentView(project, context);
  (await import("../index/host-index.ts")).hostIndexOf(view, context);
  await (await import("../index/status.ts")).projectStatus(context);
}
