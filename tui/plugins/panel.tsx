// The panel's dialogs and what their buttons do.
import type { JSX } from "@opentui/solid";
import { createEffect, createSignal, on } from "solid-js";
import type { PluginStatus, ProjectStatus } from "../../protocol/status.ts";
import { needsTrust, plural } from "../../protocol/words.ts";
import type { FeatureContext } from "../feature.ts";
import { projectProblems } from "./summary.ts";
import { Diagnostics, HealthDetails, Notices, PluginDetails } from "./view.tsx";

export interface Panel {
  status(): ProjectStatus | undefined;
  open(): Promise<void>;
  showNotices(): Promise<void>;
  changeTrust(): Promise<void>;
  reload(): Promise<void>;
}

export function createPanel({ daemon, dialogs, toast }: FeatureContext): Panel {
  const [status, setStatus] = createSignal<ProjectStatus>();
  const load = async (): Promise<ProjectStatus> => setStatus(await daemon.query("plugins", {}));
  // Opening the panel loads again, and then shows the error.
  const refresh = (): void => void load().catch(() => setStatus(undefined));
  createEffect(on(daemon.isConnected, (isConnected) => isConnected && refresh()));
  daemon.onPush(({ type }) => type === "changed" && refresh());

  async function show(title: string, body: () => JSX.Element): Promise<void> {
    await dialogs.sheet({ title, body, buttons: [{ title: "Close", value: undefined }] });
  }

  async function showPlugin(plugin: PluginStatus): Promise<void> {
    const verb = plugin.enabled ? "Disable" : "Enable";
    const scope = await dialogs.sheet<"back" | "user" | "project">({
      title: plugin.id,
      body: () => <PluginDetails plugin={plugin} />,
      buttons: [
        { title: "Back", value: "back" },
        { title: `${verb} everywhere`, value: "user" },
        { title: `${verb} in this project`, value: "project" },
      ],
    });
    if (!scope) return;
    if (scope !== "back") {
      const { file } = await daemon.call("setEnabled", { id: plugin.id, enabled: !plugin.enabled, scope });
      toast("success", `${verb}d ${plugin.id} in ${file}.`);
    }
    await open();
  }

  async function changeTrust(): Promise<void> {
    const { state, repository, items, fingerprint } = (await load()).trust;
    if (state === "nothing") return toast("info", "This project supplies nothing that needs trust.");
    const isTrusted = state === "trusted";
    const effect = isTrusted
      ? "Revoking switches these off"
      : "Trust lets this repository run programs as you. It switches on";
    const message = `${repository}\n\n${effect}:\n${items.map((item) => `• ${item}`).join("\n")}`;
    const [title, yes] = isTrusted ? ["Revoke trust?", "Revoke"] : ["Trust this project?", "Trust"];
    if (!(await dialogs.confirm(title, message, yes))) return;
    await daemon.call("trust", { fingerprint: isTrusted ? null : fingerprint });
    await load();
  }

  async function reload(): Promise<void> {
    await daemon.call("reload", {});
    await Promise.all([daemon.loadSettings(), load()]);
  }

  const showNotices = (): Promise<void> => show("Notices", () => <Notices of={daemon.notices()} />);

  async function open(): Promise<void> {
    // This starts a missing daemon, so it comes first.
    await daemon.loadSettings();
    const [project, health] = await Promise.all([load(), daemon.query("health", {})]);
    const problems = projectProblems(project);
    const plugins = project.plugins
      .toSorted((a, b) => Number(b.enabled) - Number(a.enabled))
      .map((plugin) => ({
        title: plugin.id,
        category: plugin.enabled ? "On" : "Off",
        footer: plugin.diagnostics.length > 0 ? plural(plugin.diagnostics.length, "problem") : plugin.version,
        run: () => showPlugin(plugin),
      }));
    const category = "ocb";
    await dialogs.menu("Plugins", [
      {
        category,
        title: "Daemon",
        footer: `running, ${health.version}`,
        run: () => show("Daemon", () => <HealthDetails health={health} />),
      },
      project.trust.state !== "nothing" && {
        category,
        title: needsTrust(project) ? "Trust this project" : "Revoke trust",
        footer: project.trust.state,
        run: changeTrust,
      },
      problems.length > 0 && {
        category,
        title: "Settings",
        footer: plural(problems.length, "problem"),
        run: () => show("Settings", () => <Diagnostics of={problems} />),
      },
      { category, title: "Notices", footer: String(daemon.notices().length), run: showNotices },
      { category, title: "Reload", run: reload },
      ...plugins,
    ]);
  }

  return { status, open, showNotices, changeTrust, reload };
}
