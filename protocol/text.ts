// Text on its way to a person, in the same form from the commands, the shim and the TUI.

/** Control characters but the line feed and the tab, and the marks that reorder text. */
const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from plugins, sessions and servers must not drive the terminal. */
export function withoutControls(text: string, standIn = ""): string {
  return text.replace(CONTROL, standIn);
}

/** The hosts' clients throw and return errors that are plain objects. */
export function messageOf(error: unknown): string {
  const { message, data, name } = Object(error) as { message?: string; data?: { message?: string }; name?: string };
  return message || data?.message || name || String(error);
}
