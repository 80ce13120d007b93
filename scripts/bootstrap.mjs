// Brings a checkout to a runnable state, so that `npm start` and `npm test` need nothing run before them.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// `npm ci` builds through the `prepare` script.
if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  execFileSync("npm", ["ci", "--include=dev", "--loglevel=error"], { stdio: "inherit" });
} else {
  await import("./build.mjs");
}
