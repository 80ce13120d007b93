// A throwaway home and project, with an environment that holds nothing of this machine's.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { execa, type Options } from "execa";
import { createClient } from "../../protocol/client.ts";

export const PACKAGE_ROOT = resolve(import.meta.dirname, "../..");

export const BINARIES = {
  v1: join(PACKAGE_ROOT, "node_modules/opencode-ai/bin/opencode.exe"),
  v2: join(PACKAGE_ROOT, "node_modules/@opencode/cli/bin/opencode.exe"),
  claude: join(PACKAGE_ROOT, "node_modules/@anthropic-ai/claude-code/bin/claude.exe"),
};

/** Objects are written as JSON, and text that starts with `#!` is made executable. */
export type Files = Record<string, string | Buffer | object>;

export function writeFiles(directory: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(directory, name);
    const data = typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data, { mode: String(data).startsWith("#!") ? 0o755 : 0o644 });
  }
}

export class Sandbox {
  // Not the system's temporary folder, whose path on macOS is too long for a socket.
  readonly root = realpathSync(mkdtempSync("/tmp/ocb-test-"));
  readonly home = join(this.root, "home");
  readonly marketplace = join(this.root, "market");
  readonly env: Record<string, string> = {
    HOME: this.home,
    TMPDIR: join(this.root, "tmp"),
    PATH: [dirname(process.execPath), dirname(rgPath), "/usr/bin", "/bin"].join(":"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    npm_config_offline: "true",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_FREE_MODELS: "1",
    ANTHROPIC_BASE_URL: "http://127.0.0.1:9",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    ENABLE_TOOL_SEARCH: "false",
  };
  readonly project: string;

  constructor() {
    mkdirSync(this.home);
    mkdirSync(this.env.TMPDIR!);
    this.project = this.addProject("project");
  }

  addProject(name: string, files: Files = {}) {
    const directory = join(this.root, name);
    mkdirSync(directory, { recursive: true });
    this.git(directory, "init", "-q");
    this.git(directory, "commit", "-q", "--allow-empty", "-m", name);
    writeFiles(directory, files);
    return directory;
  }

  git(cwd: string, ...args: string[]) {
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd, env: this.env });
  }

  /** Paths are relative to the root: `home/…`, `project/…`. */
  write(files: Files) {
    writeFiles(this.root, files);
  }

  read(path: string) {
    return readFileSync(resolve(this.root, path), "utf8");
  }

  exists(path: string) {
    return existsSync(resolve(this.root, path));
  }

  remove(path: string) {
    rmSync(resolve(this.root, path), { recursive: true, force: true });
  }

  /** Never rejects: look at `exitCode`. */
  run(file: string, args: string[], options: Options = {}) {
    const env = { ...this.env, ...options.env };
    const defaults = { cwd: this.project, extendEnv: false, reject: false, stdin: options.input ? "pipe" : "ignore" };
    return execa(file, args, { ...defaults, ...options, env } as { encoding: "utf8" });
  }

  ocb(args: string[], options?: Options) {
    return this.run(process.execPath, [join(PACKAGE_ROOT, "dist/ocb.js"), ...args], options);
  }

  daemon(args: string[], options?: Options) {
    return this.run(process.execPath, [join(PACKAGE_ROOT, "dist/ocb-daemon.js"), ...args], options);
  }

  async claude(args: string[], options?: Options) {
    const result = await this.run(BINARIES.claude, args, options);
    if (result.exitCode !== 0) throw new Error(`claude ${args.join(" ")}: ${result.stdout}${result.stderr}`);
    return result.stdout;
  }

  /** A client of this sandbox's daemon, which it starts when needed. */
  client() {
    return createClient(this.env, join(PACKAGE_ROOT, "dist/ocb-daemon.js"));
  }

  context(directory = this.project) {
    return { directory, env: this.env };
  }

  /** Writes the marketplace `acme`. A plugin without a manifest among its files gets a minimal one. */
  writeMarketplace(plugins: Record<string, Files>) {
    for (const [name, files] of Object.entries(plugins)) {
      writeFiles(join(this.marketplace, name), { ".claude-plugin/plugin.json": { name, version: "1.0.0" }, ...files });
    }
    const entries = Object.keys(plugins).map((name) => ({ name, source: `./${name}` }));
    writeFiles(this.marketplace, {
      ".claude-plugin/marketplace.json": { name: "acme", owner: { name: "Acme" }, plugins: entries },
    });
  }

  /** Installs with the real Claude CLI. The plugins then load in place, from `market/<name>`. */
  async install(plugins: Record<string, Files>) {
    this.writeMarketplace(plugins);
    await this.claude(["plugin", "marketplace", "add", this.marketplace]);
    for (const name of Object.keys(plugins)) await this.claude(["plugin", "install", `${name}@acme`]);
  }

  /** One config that both OpenCode versions read. `mock/m` is the default model. */
  configureOpenCode(modelUrl: string, config: object = {}) {
    const limit = { context: 200_000, output: 4000 };
    const models = { m: { limit }, other: { limit }, "gpt-5": { limit } };
    writeFiles(join(this.home, ".config/opencode"), {
      "opencode.json": {
        model: "mock/m",
        enabled_providers: ["mock"],
        provider: { mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${modelUrl}/v1` }, models } },
        plugin: [PACKAGE_ROOT],
        ...config,
      },
      // Keeps 1.x from waiting on an install of its plugin types.
      "node_modules/.keep": "",
      "package-lock.json": { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } },
    });
  }

  async dispose() {
    // A daemon leaves its state folder, wherever a test has put its socket.
    const mayHaveDaemon =
      this.env.OCB_SOCKET || this.env.XDG_STATE_HOME || existsSync(join(this.env.HOME!, ".local/state/ocb"));
    if (mayHaveDaemon) await this.daemon(["stop"], { cwd: this.root });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The values are YAML as they stand. */
export function markdown(fields: Record<string, string>, body: string) {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${value}\n`);
  return `---\n${lines.join("")}---\n${body}\n`;
}

/** A process that has ended but that nobody has reaped does not count. */
export function isRunning(pid: number) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}
