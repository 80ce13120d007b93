import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

/** A third of the daemon's bundle, and never run: zod's translations, and fastify's schema compilers and test client. */
const UNUSED = /\/locales\/index\.js$|^@fastify\/(ajv|fast-json-stringify)-compiler$|^light-my-request$/;
const withoutUnused = {
  name: "without-unused",
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "export {};" }));
  },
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
  minifySyntax: true,
  metafile: true,
  plugins: [withoutUnused],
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

const [{ metafile }] = await Promise.all([
  build(programs),
  build({ ...common, entryPoints: { server: "shim/index.ts" }, minify: true }),
  build({ ...common, ...tuiBuildOptions }),
]);
for (const chunk of readdirSync("dist/chunks").map((name) => `dist/chunks/${name}`)) {
  if (!metafile.outputs[chunk]) rmSync(chunk);
}
await writeConfigSchema();
cpSync("shim/v1/plugin-skill", "dist/plugin-skill", { recursive: true });
for (const command of ["ocb", "ocb-daemon"]) chmodSync(`dist/${command}.js`, 0o755);
