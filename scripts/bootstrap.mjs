// Brings a checkout to a runnable state, so that `npm start`, `npm test` and `npm pack` need nothing run before them.
import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** False after an install of the build tools alone. */
const hasDriver = () =>
  ["build/Release", "prebuilds"].some((part) => existsSync(`node_modules/better-sqlite3/${part}`));

const hasHosts = () => existsSync(`node_modules/opencode-${process.platform}-${process.arch}`);

function npm(...args) {
  // The npm that runs this script hands down its own flags, such as -g. It may also print its result on stdout.
  const overrides = ["--global=false", "--location=project", "--dry-run=false", "--json=false", "--loglevel=error"];
  execFileSync("npm", [...args, ...overrides], { stdio: ["ignore", 2, 2] });
}

/** Leaves out gigabytes of test hosts, which are optional packages. So is esbuild's binary, which its script fetches. */
function installBuildTools() {
  npm("ci", "--include=dev", "--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund");
  npm("rebuild", "esbuild");
}

const isCurrent = modified("node_modules/.package-lock.json") >= modified("package-lock.json") && hasDriver();

if (process.argv.includes("--prepare")) {
  // `npm pack` in a new clone, and a global install from git, come here with nothing installed.
  if (!existsSync("node_modules/esbuild")) installBuildTools();
  await import("./build.mjs");
} else if (process.argv.includes("--without-hosts")) {
  if (!isCurrent) {
    installBuildTools();
    npm("rebuild", "better-sqlite3");
  }
  await import("./build.mjs");
} else if (isCurrent && hasHosts()) {
  await import("./build.mjs");
} else {
  // Builds too, through the `prepare` script.
  npm("ci", "--include=dev");
}
