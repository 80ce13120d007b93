// Runs a TypeScript file, which Node 20 cannot do by itself: node scripts/run-ts.mjs FILE [ARGUMENTS]
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const [entry] = process.argv.splice(2, 1);
// Two folders down, like the harness, which finds the package's root from its own place.
const outfile = resolve(import.meta.dirname, "../.cache/run", `${basename(entry, ".ts")}.mjs`);
await build({ entryPoints: [entry], outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
await import(pathToFileURL(outfile).href);
