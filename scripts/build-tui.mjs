import { transformFileAsync } from "@babel/core";

/** esbuild's own JSX draws once and never updates: Solid needs its compiler. */
const solid = {
  name: "solid",
  setup(build) {
    build.onLoad({ filter: /\.tsx$/ }, async ({ path }) => {
      const presets = [
        ["babel-preset-solid", { generate: "universal", moduleName: "@opentui/solid" }],
        "@babel/preset-typescript",
      ];
      const { code } = await transformFileAsync(path, { presets, babelrc: false, configFile: false });
      return { contents: code };
    });
  },
};

// Never minified: the hosts then fail to load the bundle from node_modules.
export const tuiBuildOptions = {
  entryPoints: { tui: "tui/index.ts" },
  // The host supplies these. A second copy of Solid would not see the host's updates.
  external: ["solid-js", "@opentui/core", "@opentui/solid"],
  plugins: [solid],
};
