import { For, Show } from "solid-js";
import type { Goal } from "../../protocol/automation.ts";
import type { Feature } from "../feature.ts";
import { addSessionCommands } from "../shared/session-commands.ts";
import { Label, Note, Row, Section } from "../ui/parts.tsx";
import { createGoalRuntime } from "./runtime.ts";
import { setGoal } from "./set-goal.ts";
import { AuditLog, GoalCard, STATES } from "./view.tsx";

export const autopilot: Feature = {
  key: "autopilot",
  title: "Goal",
  start(context) {
    const { goal, problem, gate } = createGoalRuntime(context);
    const isIn =
      (...states: Goal["state"][]) =>
      (): boolean =>
        states.some((state) => state === goal()?.state);
    const exists = (): boolean => goal() !== undefined;
    const change = (type: "pauseGoal" | "resumeGoal" | "clearGoal") => (session: string) =>
      context.automations.change(session, { type });
    const edit = (session: string): Promise<void> => setGoal(context, session);

    async function showLog(): Promise<void> {
      const shown = goal();
      const buttons = [{ title: "Close", value: undefined }];
      if (shown)
        await context.dialogs.sheet({ title: "Goal audit log", body: () => <AuditLog goal={shown} />, buttons });
    }

    const actions = [
      { name: "set", title: "Goal: set", isEnabled: () => !exists(), run: edit },
      { name: "pause", title: "Goal: pause", isEnabled: isIn("active"), run: change("pauseGoal") },
      { name: "resume", title: "Goal: resume", isEnabled: isIn("paused", "budgetLimited"), run: change("resumeGoal") },
      { name: "replace", title: "Goal: replace", isEnabled: exists, run: edit },
      { name: "clear", title: "Goal: clear", isEnabled: exists, run: change("clearGoal") },
      { name: "log", title: "Goal: audit log", isEnabled: exists, run: showLog },
    ];
    addSessionCommands(
      context,
      actions.map(({ name, ...action }) => ({ id: `goal.${name}`, ...action })),
    );

    return {
      Sidebar: (props) => (
        <Section title="Goal" summary={<Show when={goal()}>{(shown) => <Label {...STATES[shown().state]} />}</Show>}>
          <Show when={goal()}>{(shown) => <GoalCard goal={shown()} gate={gate()} />}</Show>
          <Show when={problem()}>{(text) => <Note text={text()} tone={exists() ? "warning" : "muted"} />}</Show>
          <Row gap={2}>
            <For each={actions.filter(({ isEnabled }) => isEnabled())}>
              {({ name, run }) => (
                <Label text={exists() ? name : "set a goal"} tone="text" onPress={() => run(props.session)} />
              )}
            </For>
          </Row>
        </Section>
      ),
    };
  },
};
