// 2.x's prompt is read and written through its ref. Sending goes through the client, which reports the outcome.

import type { Context } from "@opencode/plugin/tui/context";
import type { Draft } from "../../../protocol/automation.ts";
import { messageOf } from "../../../protocol/text.ts";
import { expandPastes, fromMarks, toMarks } from "../../shared/draft.ts";
import type { Prompt } from "../host.ts";
import type { Attachment, Internals, PromptContents, PromptRef } from "./internals.ts";

type PromptInput = Parameters<Context["client"]["session"]["prompt"]>[0];

const ATTACHMENT_TYPES = ["file", "agent", "skill"] as const;
const SEND_DEADLINE_MS = 60_000;

function draftOf(contents: PromptContents): Draft {
  const pastes = contents.pasted.map(({ text, source }) => ({
    start: source.start,
    part: { type: "paste" as const, label: source.text, text },
  }));
  const attachments = ATTACHMENT_TYPES.flatMap((type) =>
    (contents[`${type}s`] ?? []).map(({ mention, ...data }) => ({
      start: mention?.start ?? 0,
      part: { type, label: mention?.text ?? "", data },
    })),
  );
  return fromMarks(contents.text, [...pastes, ...attachments]);
}

function contentsOf(draft: Draft): Required<PromptContents> {
  const { text, marks } = toMarks(draft);
  const contents: Required<PromptContents> = { text, pasted: [], files: [], agents: [], skills: [] };
  for (const { part, start, end } of marks) {
    const mention = { start, end, text: part.label };
    if (part.type === "paste") contents.pasted.push({ text: part.text, source: mention });
    else contents[`${part.type}s`].push({ ...part.data, mention: part.label ? mention : undefined });
  }
  return contents;
}

/** A file that was attached in 1.x has other field names. */
function fileInput({ uri, url, name, filename, description, mention }: Attachment): Attachment {
  return { uri: uri ?? url, name: name ?? filename, description, mention };
}

export function createPrompt({ client, data, ui }: Context, internals: () => Internals | undefined): Prompt {
  function live(): PromptRef {
    const ref = internals()?.prompt();
    if (!ref) throw new Error("The prompt is not on screen, or this version of OpenCode hides it from plugins.");
    if (ref.mode === "shell") throw new Error("Leave shell mode first.");
    return ref;
  }

  /** What the host's own prompt does before it sends. */
  async function prepare(sessionID: string): Promise<void> {
    const [session, agent, model] = [data.session.get(sessionID), internals()?.agent(), ui.model.current()];
    if (agent && agent !== session?.agent) await client.session.switchAgent({ sessionID, agent });
    if (session?.revert) await client.session.revert.commit({ sessionID });
    if (!model) return;
    await client.session.switchModel({
      sessionID,
      model: { providerID: model.providerID, id: model.modelID, variant: model.variant },
    });
  }

  async function submit(sessionID: string, draft: Draft): Promise<void> {
    const { text, files, agents, skills } = contentsOf(expandPastes(draft));
    const input = {
      sessionID,
      text,
      files: files.map(fileInput),
      agents,
      skills,
      delivery: "steer",
    } as unknown as Omit<PromptInput, "id">;
    const options = { signal: AbortSignal.timeout(SEND_DEADLINE_MS) };
    const [, name = "", rest = ""] = /^\/(\S+)\s?(.*)$/s.exec(text) ?? [];
    const commands = data.location.command.list(data.session.get(sessionID)?.location) ?? [];
    if (commands.some((command) => command.name === name))
      await client.session.command({ ...input, name, text: rest }, options);
    else await client.session.prompt(input, options);
  }

  return {
    read: () => draftOf(live().current),
    write: (draft) => live().set(contentsOf(draft)),
    isEmpty: () => internals()?.prompt()?.current.text === "",
    obstacle: () => (ui.model.current() ? undefined : "a model to be chosen"),
    async send(session, draft) {
      let outcome: "failed" | "unknown" = "failed";
      try {
        await prepare(session);
        outcome = "unknown";
        await submit(session, draft);
        return { outcome: "sent" };
      } catch (error) {
        return { outcome, reason: messageOf(error) };
      }
    },
  };
}
