// The dialog that sets a goal. Nothing runs before the user has seen and confirmed its ask policy.

import type { AskPolicy } from "../../protocol/automation.ts";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import type { Choice } from "../host/host.ts";

const POLICIES: Choice<AskPolicy>[] = [
  { value: "auto", title: "auto", description: "approve permissions, leave questions" },
  { value: "manual", title: "manual", description: "leave both to you" },
  { value: "aggressive", title: "aggressive", description: "approve permissions, reject questions" },
];

export async function setGoal({ dialogs, automations, settings }: FeatureContext, session: string): Promise<void> {
  const existing = automations.current()?.goal;
  const configured = settings().autopilot.settings.askPolicy;
  const current = existing?.askPolicy ?? (configured === "block" ? "manual" : configured);
  const title = existing ? "Replace the goal" : "Set a goal";
  let description = `Ask policy: ${current}. You can change it in the next step.`;
  let objective = existing?.objective;
  for (;;) {
    objective = await dialogs.input({
      title,
      description,
      placeholder: "What should be true at the end?",
      value: objective,
    });
    if (objective === undefined) return;
    const askPolicy = await dialogs.select({ title: "Start with which ask policy?", options: POLICIES, current });
    if (!askPolicy) return;
    try {
      return await automations.change(session, { type: "setGoal", objective, askPolicy });
    } catch (error) {
      // Back to the text, which may have taken long to write.
      description = messageOf(error);
    }
  }
}
