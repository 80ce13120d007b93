// Keeps 2.x's lists in step with the index. An exception in a transform would disable the whole plugin, so each
// item is added on its own.

import { join } from "node:path";
import type { TakenNames } from "../../protocol/context.ts";
import type { HostAgent, HostIndex, HostSkill } from "../../protocol/host-index.ts";
import { CARRIER_SKILL, RELOAD_COMMAND, RELOAD_DESCRIPTION } from "../../protocol/host-names.ts";
import { messageOf } from "../../protocol/text.ts";
import type { Bridge } from "../core/bridge.ts";
import { skillToolSchema } from "../core/calls.ts";
import { type Context, modelRef } from "./context.ts";
import type { Port } from "./port.ts";

export const COMMAND_MARK = "ocbCommand";

const CARRIER: HostSkill = {
  name: CARRIER_SKILL,
  description: "Stands in for a plugin's command [ocb]",
  directory: "/",
  isListed: false,
};

/** 2.x refuses an optional key that is set to undefined. */
function defined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

export class Lists {
  /** The index as the host has it. */
  applied?: HostIndex;
  private models = new Set<string>();
  private userServers: string[] = [];
  /** The user's own items load after `setup`. Until they are known, no name that could be theirs is merged into. */
  private knowsUserItems = false;
  private isQueued = false;
  private reconciling: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly ctx: Context,
    private readonly bridge: Bridge,
    private readonly port: Port,
  ) {}

  private each<Item extends { name: string }>(items: Item[] | undefined, add: (item: Item) => void): void {
    for (const item of items ?? []) {
      try {
        add(item);
      } catch (error) {
        this.bridge.sayOnce("warning", `OpenCode refused ${item.name}: ${messageOf(error)}`);
      }
    }
  }

  private agents(): HostAgent[] {
    return (this.applied?.agents ?? []).filter(({ name }) => this.knowsUserItems || name.includes(":"));
  }

  private skills(): HostSkill[] {
    return [...(this.applied?.skills ?? []), ...(this.applied?.hasUnlistedPrompts ? [CARRIER] : [])];
  }

  private agentFields({
    name,
    description,
    prompt,
    mode,
    isListed,
    hidden,
    steps,
    color,
    model,
    variant,
  }: HostAgent): object {
    const ref = model && this.models.has(model) ? defined({ ...modelRef(model), variant }) : undefined;
    return defined({
      name,
      description,
      system: prompt,
      mode,
      hidden: Boolean(hidden) || !isListed,
      steps,
      color,
      model: ref,
    });
  }

  async register(): Promise<void> {
    const { ctx, bridge } = this;
    await ctx.command.transform((draft) => {
      const reload = async (): Promise<void> => {
        await this.reconcile(true);
        await bridge.say({ level: "info", text: "Your Claude plugins are up to date." });
      };
      draft.add({ name: RELOAD_COMMAND, description: RELOAD_DESCRIPTION, execute: reload });
      this.each(this.applied?.commands, ({ name, description }) =>
        draft.add({
          name,
          description,
          execute: async ({ sessionID, prompt, delivery }) => {
            const text = `/${name} ${prompt.text}`;
            // Mentions are positions in the text, which is about to be replaced.
            const files = prompt.files?.map(({ mention: _, ...file }) => file);
            await ctx.session.prompt(defined({ sessionID, text, files, delivery, metadata: { [COMMAND_MARK]: name } }));
          },
        }),
      );
    });
    await ctx.agent.transform((draft) => {
      this.each(this.agents(), (agent) =>
        draft.update(agent.name, (entry) => {
          Object.assign(entry, this.agentFields(agent));
          entry.permissions.push(
            ...agent.deniedPermissions.map((action) => ({ action, resource: "*", effect: "deny" as const })),
          );
        }),
      );
      if (this.agents().some(({ name }) => name === this.applied?.defaultAgent))
        draft.default(this.applied?.defaultAgent);
    });
    await ctx.skill.transform((draft) =>
      this.each(this.skills(), ({ name, description, directory, isListed }) => {
        // The skill tool's result is replaced by the real text. This stands only where a user attaches the skill.
        const content = `Load the skill ${name} with the skill tool now, even though it appears here.`;
        draft.add({
          id: name,
          name,
          description,
          content,
          path: join(directory, "SKILL.md"),
          autoinvoke: isListed,
        } as never);
      }),
    );
    await ctx.mcp.transform((draft) => {
      this.userServers = draft.list().map(([name]) => name);
      this.each(this.applied?.servers, ({ name, ...server }) => {
        if (!draft.get(name)) draft.set(name, { ...defined(server), codemode: false } as never);
      });
    });
    await ctx.tool.transform((draft) => {
      if (this.applied?.commands.length || this.skills().length) {
        draft.update("skill", (tool) => Object.assign(tool, { input: skillToolSchema("id") }));
      }
      this.each(this.applied?.tools, ({ name, description, schema }) =>
        draft.add({
          name,
          description,
          input: schema,
          options: { codemode: false },
          execute: async (input, { sessionID, agent, messageID, id, signal }) => {
            const request = { session: sessionID, message: messageID, name, input: input as Record<string, unknown> };
            const source = { type: "tool", messageID, id } as const;
            const askUser = (action: string, resource: string): Promise<void> =>
              ctx.permission.assert({ sessionID, agent, action, resources: [resource], source });
            return { content: await bridge.callTool(request, signal, askUser) };
          },
        }),
      );
    });
  }

  async apply(index: HostIndex | undefined): Promise<void> {
    const { ctx } = this;
    this.applied = index;
    await Promise.all([ctx.command, ctx.agent, ctx.skill, ctx.mcp, ctx.tool].map((domain) => domain.reload()));
  }

  /** The names in the host's lists that ocb did not put there. A user's item replaces ours, description and all. */
  async takenNames(): Promise<TakenNames> {
    const { ctx } = this;
    const [commands, skills, agents] = await Promise.all([ctx.command.list(), ctx.skill.list(), ctx.agent.list()]);
    const theirs = (
      listed: { name: string; description?: string }[],
      ours: { name: string; description: string }[] = [],
    ): string[] => {
      const descriptions = new Map(ours.map(({ name, description }) => [name, description]));
      return listed
        .filter(({ name, description }) => descriptions.get(name) !== (description ?? null))
        .map(({ name }) => name)
        .sort();
    };
    const ourAgents = new Set(this.agents().map(({ name }) => name));
    return {
      commands: theirs([...commands.data], this.applied?.commands).filter((name) => name !== RELOAD_COMMAND),
      skills: theirs(
        skills.data.map(({ id, description }) => ({ name: id, description })),
        this.skills(),
      ),
      agents: agents.data
        .map(({ id }) => id)
        .filter((id) => !ourAgents.has(id))
        .sort(),
      skillPaths: [],
      servers: this.userServers,
    };
  }

  /** Learns the user's own names and models, and fetches the index again if they change anything. */
  reconcile(isForced = false): Promise<unknown> {
    const { bridge } = this;
    // A reload raises several events, and one look answers them all.
    if (this.isQueued && !isForced) return this.reconciling;
    this.isQueued = true;
    const run = async (): Promise<void> => {
      this.isQueued = false;
      const [taken, models] = await Promise.all([this.takenNames(), this.port.availableModels()]);
      const before = JSON.stringify(this.agents().map((agent) => [agent.name, this.models.has(agent.model ?? "")]));
      const isSame = JSON.stringify(taken) === JSON.stringify(bridge.context.taken);
      bridge.context.taken = taken;
      this.models = models;
      if (isForced || !isSame) await bridge.refresh();
      this.knowsUserItems = true;
      const after = JSON.stringify(this.agents().map((agent) => [agent.name, this.models.has(agent.model ?? "")]));
      if (after !== before) await this.ctx.agent.reload();
    };
    this.reconciling = this.reconciling.then(run).catch((error) => bridge.sayOnce("warning", messageOf(error)));
    return this.reconciling;
  }

  /** The lists are complete once the plugins are. Each later change may be a new item of the user's. */
  onHostChange(type: string): void {
    if (type === "plugin.updated" || (this.knowsUserItems && type.endsWith(".updated"))) void this.reconcile();
  }

  /** The first prompt must not overtake the first look at the user's items. */
  ready(): Promise<unknown> {
    return this.knowsUserItems ? Promise.resolve() : this.reconcile();
  }
}
