// The routes about one project's plugins.

import { userConfigFile } from "../config/layers.ts";
import { setEnabled } from "../config/switches.ts";
import { readUserConfig } from "../config/user-config.ts";
import { UserError } from "../errors.ts";
import { editJson } from "../files/edit-json.ts";
import { saveGuards } from "../hooks/guards.ts";
import { hostIndexOf, lastIndex } from "../index/host-index.ts";
import { noticesOf } from "../index/notices.ts";
import { currentProject, projectForHooks, whenResolved } from "../index/open-projects.ts";
import { grantTrust, revokeTrust } from "../index/trust.ts";
import { currentView } from "../index/view.ts";
import { announceChange, scheduleWatching } from "../index/watching.ts";
import { trimMemorySoon } from "../lifecycle/memory.ts";
import { Encoded, type Handler } from "./exchange.ts";
import { addWatcher } from "./watchers.ts";

export function followProjects(): void {
  whenResolved(({ project, context }, isFirst) => {
    if (context.host) saveGuards(project, context);
    if (!isFirst) announceChange(context.directory);
    trimMemorySoon();
    scheduleWatching();
  });
}

export const serveIndex: Handler<"index"> = async ({ context, revision }, exchange) => {
  // The client parses the draft while the disk is checked here, and each takes about as long as the other.
  const draft = revision ? undefined : lastIndex(context);
  if (draft) await exchange.pushEncoded(new Encoded('{"type":"draft","index":', draft.json, "}"));
  const project = await currentProject(context);
  saveGuards(project, context);
  const index = hostIndexOf(currentView(project, context), context);
  return index.revision === (draft?.revision ?? revision) ? {} : new Encoded('{"index":', index.json, "}");
};

export const serveWatch: Handler<"watch"> = async ({ context, role }, exchange) => {
  exchange.hold(addWatcher({ role, context, exchange }).then(scheduleWatching));
  // A shim has just had its index checked.
  const project = await (role === "shim" ? projectForHooks : currentProject)(context);
  scheduleWatching();
  for (const notice of role === "tui" ? noticesOf(project) : []) exchange.push({ type: "notice", ...notice });
  return {};
};

export const serveSetEnabled: Handler<"setEnabled"> = async ({ context, id, enabled, scope }) => {
  const { file } = await setEnabled(await currentProject(context), id, enabled, scope);
  await currentProject(context);
  return { file };
};

export const serveTrust: Handler<"trust"> = async ({ context, fingerprint }) => {
  const { trust, directory } = await currentProject(context);
  if (fingerprint === null) revokeTrust(context.env, trust.repository);
  else if (fingerprint === trust.fingerprint) grantTrust(context.env, directory, fingerprint);
  else throw new UserError("The repository has changed since you looked. Look again before you trust it.");
  return (await currentProject(context)).trust;
};

export const serveFeatures: Handler<"features"> = ({ context }) => {
  const { plugins, diagnostics } = readUserConfig(context);
  return { plugins, diagnostics };
};

export const serveSetFeatureSetting: Handler<"setFeatureSetting"> = async ({ context, feature, key, value }) => {
  await editJson(userConfigFile(context.env), () => [{ path: ["plugins", feature, "settings", key], value }]);
  return {};
};
