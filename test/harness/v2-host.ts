import type { Session, SessionOptions } from "./host.ts";
import type { Step } from "./model.ts";
import { OpenCodeHost, splitCommand } from "./opencode-host.ts";
import { until } from "./until.ts";

export class V2Host extends OpenCodeHost {
  readonly kind = "v2";
  protected readonly eventPath = "/api/event";

  protected async onEvent({ type, data, location }: any) {
    const { observed } = this;
    if (type.endsWith(".failed")) observed.shown.push(data.error?.message ?? "");
    if (type !== "permission.asked") return;
    observed.asks.push(data.action);
    const reply = observed.approve ? { decision: "once" } : { decision: "reject", message: "The user said no." };
    await this.api(`/api/session/${data.sessionID}/permission/${data.id}/reply`, reply, location?.directory);
  }

  protected runArguments(text: string) {
    return ["--standalone", text];
  }

  async session(options: SessionOptions = {}): Promise<Session> {
    const { directory = this.sandbox.project, agent } = options;
    const [providerID, modelId] = options.model?.split("/") ?? [];
    const model = providerID ? { providerID, id: modelId } : undefined;
    const { id } = (await this.api("/api/session", { location: { directory }, title: "test", agent, model })).data;
    const post = (route: string, body: object, script?: Step[]) =>
      this.observe(script, options, async () => {
        const response = await this.fetch(`/api/session/${id}/${route}`, body, directory);
        if (!response.ok) this.observed.shown.push(await response.text());
        await this.api(`/api/experimental/session/${id}/wait`, {}, directory);
      });
    const send = (text: string, script?: Step[]) => {
      const command = splitCommand(text);
      return command
        ? post("command", { name: command.name, text: command.rest }, script)
        : post("prompt", { text }, script);
    };
    return { id, send, compact: () => post("compact", {}) };
  }

  async list(directory?: string) {
    const items = async (path: string) => (await this.api(`/api/${path}`, undefined, directory)).data;
    const names = async (path: string) => (await items(path)).map((item: any) => item.id ?? item.name);
    // The lists are empty until the plugins are active.
    await until(async () => (await items("plugin")).length > 0);
    return { agents: await names("agent"), commands: await names("command"), skills: await names("skill") };
  }
}
