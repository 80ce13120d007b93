import { Show } from "solid-js";
import type { Feature } from "../feature.ts";
import { addSessionCommands } from "../shared/session-commands.ts";
import { Label } from "../ui/parts.tsx";
import { createEnchanter } from "./runtime.ts";

/** Not the emoji, on whose width terminals disagree and which takes no hover colour. */
const WAND = "─✦";

export const enchanter: Feature = {
  key: "enchanter",
  title: "Enchanter",
  start(context) {
    const { isWorking, canUndo, rewrite, cancel, undo } = createEnchanter(context);
    addSessionCommands(context, [
      { id: "enchanter.rewrite", title: "Enchanter: rewrite the draft", isEnabled: () => !isWorking(), run: rewrite },
      { id: "enchanter.cancel", title: "Enchanter: cancel the rewrite", isEnabled: isWorking, run: cancel },
      { id: "enchanter.undo", title: "Enchanter: undo the rewrite", isEnabled: canUndo, run: undo },
    ]);
    return {
      Strip: (props) => (
        <>
          <Show when={isWorking()} fallback={<Label text={WAND} onPress={() => rewrite(props.session)} />}>
            <Label text={`${WAND}…`} tone="accent" onPress={cancel} />
          </Show>
          <Show when={canUndo()}>
            <Label text="undo" onPress={undo} />
          </Show>
        </>
      ),
    };
  },
};
