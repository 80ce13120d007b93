export function isPlainWord(text: string): boolean {
  return /^[\p{L}\p{N}_@%+:,./-]+$/u.test(text);
}

/** One word to a POSIX shell, whatever the text holds. */
export function shellWord(text: string): string {
  return isPlainWord(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
