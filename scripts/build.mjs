import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { tuiBuildOptions } from "./build-tui.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const time = Date.now();

const common = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  outdir: "dist",
  logLevel: "warning",
  metafile: true,
  define: { OCB_BUILD: JSON.stringify({ version, time }) },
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

const forNode = {
  ...common,
  minifyWhitespace: true,
  minifySyntax: true,
  plugins: [withoutUnused],
  external: ["better-sqlite3"],
  // jsonc-parser's CommonJS entry cannot be bundled.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
};

/** A function for `daemon/cli/launcher.ts` to call, since V8's code cache takes no module. */
const programs = {
  ...forNode,
  entryPoints: { [`programs-${time}`]: "daemon/cli/programs.ts" },
  format: "iife",
  globalName: "programs",
  supported: { "dynamic-import": false },
  // write-file-atomic seeds its temporary names with `__filename`.
  define: { ...common.define, "import.meta.url": "bundleUrl", __filename: "bundleUrl" },
  banner: { js: '(require, bundleUrl) => { "use strict";' },
  footer: { js: "return programs; }" },
};

function launcher(file, call) {
  const contents = `import { loadPrograms } from "./daemon/cli/launcher.ts"; await loadPrograms().programs.${call}();`;
  const banner = { js: "#!/usr/bin/env node" };
  return { ...common, stdin: { contents, resolveDir: "." }, outdir: undefined, outfile: `dist/${file}.js`, banner };
}

async function writeConfigSchema() {
  const { outputFiles } = await build({ ...common, entryPoints: ["daemon/config/schema.ts"], write: false });
  const { configJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  writeFileSync("dist/ocb.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
}

// The launchers come last, so that a command which starts meanwhile finds the build that it names.
const built = [await build(programs)];
await build({ ...common, entryPoints: ["scripts/write-code-cache.ts"] });
writeFileSync(`dist/programs-${time}.js.cache`, "");
execFileSync(process.execPath, ["dist/write-code-cache.js", `dist/programs-${time}.js.cache`], { env: {} });
built.push(
  ...(await Promise.all([
    build({ ...forNode, entryPoints: { recall: "daemon/recall/child.ts" } }),
    build({ ...common, entryPoints: { server: "shim/index.ts" }, minify: true }),
    build({ ...common, ...tuiBuildOptions }),
    build(launcher("ocb", "ocb")),
    build(launcher("ocb-daemon", "ocbDaemon")),
  ])),
);
await writeConfigSchema();
cpSync("shim/v1/plugin-skill", "dist/plugin-skill", { recursive: true });
for (const command of ["ocb", "ocb-daemon"]) chmodSync(`dist/${command}.js`, 0o755);

const bundles = built.flatMap(({ metafile }) => Object.keys(metafile.outputs).map((path) => basename(path)));
const current = [...bundles, `programs-${time}.js.cache`, "ocb.schema.json", "plugin-skill"];
for (const name of readdirSync("dist")) if (!current.includes(name)) rmSync(`dist/${name}`, { recursive: true });
