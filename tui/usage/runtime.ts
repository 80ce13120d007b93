// One provider's usage. It loads when asked to, never on a timer.

import { createSignal } from "solid-js";
import type { UsageSample } from "../../protocol/automation.ts";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import { fetchUsage } from "./fetch-usage.ts";
import type { Provider, Reading } from "./provider.ts";

export interface Usage {
  provider: Provider;
  /** Undefined while the provider is switched off or has no login. */
  status(): { reading?: Reading; error?: string; time: number } | undefined;
  isCollecting(): boolean;
  load(): Promise<void>;
  history(): Promise<UsageSample[]>;
}

export function createUsage({ host, daemon, settings }: FeatureContext, provider: Provider): Usage {
  const [status, setStatus] = createSignal<ReturnType<Usage["status"]>>();
  const own = (): { enabled: boolean; collect: boolean } => settings().usage.settings[provider.key];

  async function read(): Promise<ReturnType<Usage["status"]>> {
    const login = own().enabled ? await host.login(provider.login) : undefined;
    if (!login) return undefined;
    const outcome = await fetchUsage(provider, login, process.env).then(
      (reading) => ({ reading }),
      (error) => ({ error: messageOf(error) }),
    );
    return { ...outcome, time: Date.now() };
  }

  return {
    provider,
    status: () => (own().enabled ? status() : undefined),
    isCollecting: () => own().collect,
    async load() {
      const { reading, time = 0 } = setStatus(await read()) ?? {};
      const used = reading?.quotas.flatMap(({ name, used }) => (used === undefined ? [] : [[name, used]])) ?? [];
      if (!own().collect || used.length === 0) return;
      await daemon.query("usageHistory", { provider: provider.key, sample: { time, used: Object.fromEntries(used) } });
    },
    history: async () => (await daemon.query("usageHistory", { provider: provider.key })).samples,
  };
}
