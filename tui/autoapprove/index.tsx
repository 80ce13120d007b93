import type { Feature } from "../feature.ts";
import { addSessionCommands } from "../shared/session-commands.ts";
import { Label } from "../ui/parts.tsx";
import { createAutoApprove } from "./runtime.ts";

export const autoapprove: Feature = {
  key: "autoapprove",
  title: "Auto-approve",
  start(context) {
    const { isOn, isSolo, toggle } = createAutoApprove(context);
    addSessionCommands(context, [
      { id: "autoapprove.on", title: "Auto-approve: switch on", isEnabled: () => !isOn(), run: toggle },
      { id: "autoapprove.off", title: "Auto-approve: switch off", isEnabled: isOn, run: toggle },
    ]);
    const text = (): string => `${isOn() ? "●" : "○"} auto-approve${isSolo() ? " solo" : ""}`;
    return { Strip: () => <Label text={text()} tone={isOn() ? "warning" : "muted"} onPress={toggle} /> };
  },
};
