// Resolves an inline file tree in this process, with no host and no daemon.
import { join } from "node:path";
import { afterEach, beforeEach } from "vitest";
import { hostIndexOf } from "../../daemon/index/host-index.ts";
import { currentProject } from "../../daemon/index/open-projects.ts";
import { projectStatus } from "../../daemon/index/status.ts";
import { currentView } from "../../daemon/index/view.ts";
import type { ClientContext } from "../../protocol/context.ts";
import { hostIndex } from "../../protocol/host-index.ts";
import { type Files, Sandbox } from "../harness/index.ts";

export const USER_CONFIG = "home/.config/opencode/ocb.jsonc";
export const SEED = { seed: 20270102, numRuns: 300 };

export function under(prefix: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${prefix}/${path}`, content]));
}

export function claudePlugin(root: string, name: string, files: Files = { "commands/c.md": "C" }): Files {
  return under(root, { ".claude-plugin/plugin.json": { name, version: "1.0.0" }, ...files });
}

/** A Claude plugin tree with each id installed in its cache. */
export function claudeTree(tree: string, plugins: Record<string, Files>): Files {
  const entries = Object.entries(plugins).map(([id, files]) => {
    const [name, marketplace] = id.split("@") as [string, string];
    return { id, name, files, installPath: `cache/${marketplace}/${name}/1.0.0` };
  });
  const records = entries.map(({ id, installPath }) => [id, [{ scope: "user", installPath, version: "1.0.0" }]]);
  return Object.assign(
    { [`${tree}/installed_plugins.json`]: { version: 2, plugins: Object.fromEntries(records) } },
    ...entries.map(({ name, files, installPath }) => claudePlugin(`${tree}/${installPath}`, name, files)),
  );
}

/** A new sandbox for each test. */
export function useTree() {
  let sandbox: Sandbox;
  beforeEach(() => {
    sandbox = new Sandbox();
  });
  afterEach(() => sandbox.dispose());
  const context = (extra: Partial<ClientContext> = {}) => ({ ...sandbox.context(), ...extra });
  const status = (files: Files = {}, extra?: Partial<ClientContext>) => {
    sandbox.write(files);
    return projectStatus(context(extra));
  };
  return {
    get sandbox() {
      return sandbox;
    },
    at: (path: string) => join(sandbox.root, path),
    status,
    /** The ids of the plugins that are on. */
    on: async (files?: Files, extra?: Partial<ClientContext>) =>
      (await status(files, extra)).plugins.flatMap(({ id, enabled }) => (enabled ? id : [])),
    async index(files: Files = {}, extra: Partial<ClientContext> = {}) {
      sandbox.write(files);
      const client = context({ host: "v1", ...extra });
      const { json } = hostIndexOf(currentView(await currentProject(client), client), client);
      return hostIndex.parse(JSON.parse(Buffer.concat(json).toString()));
    },
  };
}

export const CLAUDE = "home/.claude/plugins";
export const SUPPORT = "home/.agents/agent-plugin-support.json";
export const switches = (enabledPlugins: object) => ({ enabledPlugins });
export const installed = {
  ...claudeTree(CLAUDE, { "a@m": {}, "b@m": {} }),
  "home/.claude/settings.json": switches({ "a@m": true }),
};
export const standard = (root: string, name: string) => ({
  [`${root}/plugin.json`]: { $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", name },
});
export const hook = (command: string) => ({ hooks: { PreToolUse: [{ hooks: [{ type: "command", command }] }] } });
