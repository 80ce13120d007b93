// What 2.x gives no plugin API for: the prompt's contents, the chosen agent and the TUI's config.
// A slot renders inside the host's Solid contexts, and each is recognised by its shape. Any may go missing in a
// later 2.x, so every reader copes with that.
import { getOwner } from "solid-js";

export interface Mention {
  start: number;
  end: number;
  text: string;
}

export interface Attachment {
  mention?: Mention;
  [field: string]: unknown;
}

export interface PromptContents {
  text: string;
  pasted: { text: string; source: Mention }[];
  files?: Attachment[];
  agents?: Attachment[];
  skills?: Attachment[];
}

export interface PromptRef {
  current: PromptContents;
  mode: "normal" | "shell";
  set(contents: PromptContents): void;
}

interface TuiConfig {
  attention: { notifications?: boolean; sound?: boolean };
  plugins?: (string | { package: string })[];
}

export interface Internals {
  prompt(): PromptRef | undefined;
  agent(): string | undefined;
  config(): TuiConfig | undefined;
}

/** Call while a slot renders. */
export function findInternals(): Internals {
  const contexts: Record<symbol, unknown> = getOwner()?.context ?? {};
  const values = Object.getOwnPropertySymbols(contexts).map((key) => Object(contexts[key]));
  const withKeys = (...keys: string[]): typeof values => values.filter((value) => keys.every((key) => key in value));
  const promptHolders = withKeys("current", "set").filter((value) => Object.keys(value).length === 2);
  const [local] = withKeys("model", "agent", "permission");
  const config = withKeys("data").find(({ data }) => data?.attention);
  return {
    prompt: () => promptHolders.map(({ current }) => current).find((ref) => Array.isArray(ref?.current?.pasted)),
    agent: () => local?.agent.current?.()?.id,
    config: () => config?.data,
  };
}
