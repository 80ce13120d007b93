import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { tuiBuildOptions } from "./build-tui.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

const common = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  outdir: "dist",
  logLevel: "warning",
  define: { OCB_BUILD: JSON.stringify({ version, time: Date.now() }) },
};

const programs = {
  ...common,
  entryPoints: {
    ocb: "daemon/cli/ocb.ts",
    "ocb-daemon": "daemon/cli/ocb-daemon.ts",
    recall: "daemon/recall/child.ts",
  },
  // Each command then loads only the code that it runs.
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  minifyWhitespace: true,
  external: ["better-sqlite3"],
  // write-file-atomic seeds its temporary names with it.
  define: { ...common.define, __filename: "import.meta.url" },
  // jsonc-parser's CommonJS entry cannot be bundled.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};

async function writeConfigSchema() {
  const { outputFiles } = await build({ ...common, entryPoints: ["daemon/config/schema.ts"], write: false });
  const { configJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  writeFileSync("dist/ocb.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
}

await Promise.all([
  build(programs),
  build({ ...common, entryPoints: { server: "shim/index.ts" }, minify: true }),
  build({ ...common, ...tuiBuildOptions }),
]);
await writeConfigSchema();
cpSync("shim/v1/plugin-skill", "dist/plugin-skill", { recursive: true });
for (const command of ["ocb", "ocb-daemon"]) chmodSync(`dist/${command}.js`, 0o755);
