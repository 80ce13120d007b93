// The projects that clients have asked about. Each answer is checked against the disk first.
import type { ClientContext } from "../../protocol/context.ts";
import type { Plugin } from "../components/model.ts";
import { log } from "../log.ts";
import { type Project, resolveProject } from "./project.ts";
import { inSlices } from "./slices.ts";

export interface OpenProject {
  project: Project;
  /** The last client's. */
  context: ClientContext;
  usedAt: number;
}

/** The variables that discovery reads. Clients that agree on them share a project. */
const DISCOVERY_VARIABLES = [
  "HOME",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "CLAUDE_CONFIG_DIR",
  "CLAUDE_CODE_PLUGIN_CACHE_DIR",
  "CLAUDE_CODE_PLUGIN_DIRS",
  "OCB_CLAUDE_MANAGED_DIR",
];

type ResolveListener = (resolved: OpenProject, isFirst: boolean) => void;

const open = new Map<string, OpenProject>();
const resolving = new Map<string, Promise<Project>>();
let onResolved: ResolveListener = () => {};

function keyOf({ directory, env, options }: ClientContext): string {
  return JSON.stringify([directory, options, DISCOVERY_VARIABLES.map((name) => env[name])]);
}

/** Adds the plugins that are unchanged to `checked`, so that loading the project again need not look twice. */
async function isWhollyFresh({ inputs, rootInputs, members }: Project, checked: Set<Plugin>): Promise<boolean> {
  if (!inputs.isFresh()) return false;
  for await (const { plugin } of inSlices(members)) {
    if (plugin && !plugin.inputs.isFresh()) return false;
    if (plugin) checked.add(plugin);
  }
  return rootInputs.isFresh(new Set([...checked].map(({ root }) => root)));
}

/** Once for each load of a plugin, however many projects use it. */
const reported = new WeakSet<object>();

function logDiagnostics(project: Project, previous: Project | undefined): void {
  const known = new Set(previous?.diagnostics.map(({ file, message }) => file + message));
  for (const { file, message } of project.diagnostics) if (!known.has(file + message)) log.warn({ file }, message);
  for (const { id, plugin } of project.members) {
    if (!plugin || reported.has(plugin)) continue;
    reported.add(plugin);
    for (const { file, message } of plugin.inputs.diagnostics) log.warn({ plugin: id, file }, message);
  }
}

async function resolveAgain(key: string, context: ClientContext, checked: Set<Plugin>): Promise<Project> {
  const previous = open.get(key)?.project;
  const project = await resolveProject(context, { project: previous, checked });
  logDiagnostics(project, previous);
  const resolved = { project, context, usedAt: Date.now() };
  const isFirst = !open.has(key);
  open.set(key, resolved);
  onResolved(resolved, isFirst);
  return project;
}

async function projectIf(
  context: ClientContext,
  isFresh: (known: Project, checked: Set<Plugin>) => boolean | Promise<boolean>,
): Promise<Project> {
  const key = keyOf(context);
  // A load that is under way may have read a file before this request's change to it.
  if (resolving.has(key)) await resolving.get(key);
  const known = open.get(key);
  const checked = new Set<Plugin>();
  const isKnownFresh = known && (await isFresh(known.project, checked));
  // Another request may have loaded it again meanwhile, which is fresh enough for this one.
  const latest = open.get(key);
  if (latest && (isKnownFresh || latest !== known))
    return Object.assign(latest, { context, usedAt: Date.now() }).project;
  const pending = resolving.get(key) ?? resolveAgain(key, context, checked).finally(() => resolving.delete(key));
  resolving.set(key, pending);
  return pending;
}

/** Checks every file that the project was made from. */
export function currentProject(context: ClientContext): Promise<Project> {
  return projectIf(context, isWhollyFresh);
}

/** Unchecked. */
export function lastProject(context: ClientContext): Project | undefined {
  return open.get(keyOf(context))?.project;
}

/** For tool calls. A plugin that gains its very first hook is noticed by the watcher, or by the next prompt. */
export function projectForHooks(context: ClientContext): Promise<Project> {
  return projectIf(context, ({ hookInputs }) => hookInputs.isFresh());
}

export function openProjects(): OpenProject[] {
  return [...open.values()];
}

export function forgetProjects(isUnwanted: (known: OpenProject) => boolean): void {
  for (const [key, known] of open) if (isUnwanted(known)) open.delete(key);
}

export function whenResolved(listener: ResolveListener): void {
  onResolved = listener;
}
