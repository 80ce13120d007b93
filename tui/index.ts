// One module for both TUIs: 1.x calls `tui`, and 2.x calls `setup`.
import type { Context } from "@opencode/plugin/tui/context";
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { startBundle } from "./bundle.tsx";
import { createV1Host } from "./host/v1/host.tsx";
import { createV2Host } from "./host/v2/host.tsx";

export default {
  id: "ocb-tui",
  async tui(api: TuiPluginApi): Promise<void> {
    api.lifecycle.onDispose(startBundle(() => createV1Host(api)));
  },
  setup: (context: Context): (() => void) => startBundle(() => createV2Host(context)),
};
