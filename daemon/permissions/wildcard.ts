/**
 * OpenCode's pattern language, which Claude's shell rules share: `*` is any text and `?` one character. A trailing
 * " *" also matches nothing at all. No regular expression is built, so no pattern can take long.
 */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), text)) return true;
  let inPattern = 0;
  let inText = 0;
  let lastStar = -1;
  let textAtStar = 0;
  while (inText < text.length) {
    if (pattern[inPattern] === "*") {
      lastStar = inPattern++;
      textAtStar = inText;
      if (inPattern === pattern.length) return true;
    } else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (lastStar === -1) return false;
    else {
      inPattern = lastStar + 1;
      inText = ++textAtStar;
    }
  }
  return /^\**$/.test(pattern.slice(inPattern));
}
