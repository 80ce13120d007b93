export const tuiBuildOptions = { entryPoints: { tui: "tui/index.ts" } };
