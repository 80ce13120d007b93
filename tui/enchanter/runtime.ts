// Rewrites the draft in place, and never over something that the user typed since.
import { createEffect, createSignal, onCleanup } from "solid-js";
import type { Draft } from "../../protocol/automation.ts";
import type { FeatureContext } from "../feature.ts";
import { isSameDraft, textOf } from "../shared/draft.ts";
import { answerDeadline, parseModel } from "../shared/model-setting.ts";
import { applyRewrite, hasWords, rewritePrompt } from "./rewrite.ts";

export interface Enchanter {
  isWorking(): boolean;
  canUndo(): boolean;
  rewrite(session: string): Promise<void>;
  cancel(): void;
  undo(): Promise<void>;
}

export function createEnchanter({ host, dialogs, settings, toast }: FeatureContext): Enchanter {
  const [request, setRequest] = createSignal<AbortController>();
  const [last, setLast] = createSignal<{ session: string; before: Draft; after: Draft }>();
  const cancel = (): void => request()?.abort();
  onCleanup(cancel);

  async function rewrite(session: string): Promise<void> {
    const setting = parseModel("enchanter", settings().enchanter.settings.model);
    if ("problem" in setting) return toast("warning", setting.problem);
    const before = host.prompt.read();
    if (!hasWords(before)) return toast("info", "Type a draft first.");
    const { signal } = setRequest(new AbortController());
    try {
      const answer = await host.sessions.askModel(
        session,
        setting.model,
        rewritePrompt(before),
        answerDeadline(signal),
      );
      if (signal.aborted) return;
      if (host.session() !== session || !isSameDraft(host.prompt.read(), before)) {
        return toast("info", "The draft changed meanwhile, so it was left as it is.");
      }
      const after = applyRewrite(before, answer);
      host.prompt.write(after);
      setLast({ session, before, after });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      setRequest(undefined);
    }
  }

  async function undo(): Promise<void> {
    const rewritten = last();
    if (!rewritten) return;
    const isEdited = textOf(host.prompt.read()) !== textOf(rewritten.after);
    const warning = "You have edited the draft since the rewrite. Undoing discards those edits.";
    if (isEdited && !(await dialogs.confirm("Undo the rewrite?", warning, "Undo"))) return;
    host.prompt.write(rewritten.before);
    setLast(undefined);
  }

  // An empty prompt means that the draft was sent, queued or thrown away.
  createEffect(() => last()?.session === host.session() && host.prompt.isEmpty() && setLast(undefined));

  return {
    isWorking: () => request() !== undefined,
    canUndo: () => last() !== undefined && last()?.session === host.session(),
    rewrite,
    cancel,
    undo,
  };
}
