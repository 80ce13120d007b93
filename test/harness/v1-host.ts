import type { Session, SessionOptions } from "./host.ts";
import type { Step } from "./model.ts";
import { OpenCodeHost, splitCommand } from "./opencode-host.ts";
import { until } from "./until.ts";

export class V1Host extends OpenCodeHost {
  readonly kind = "v1";
  protected readonly eventPath = "/global/event";
  reloadCount = 0;

  protected async onEvent({ directory, payload: { type, properties } }: any) {
    const { observed } = this;
    if (type === "server.instance.disposed") this.reloadCount++;
    if (type === "tui.toast.show") this.show(properties.message);
    if (type === "session.error") observed.shown.push(properties.error?.data?.message ?? "");
    if (type !== "permission.asked") return;
    // Like ocb's TUI, the user's stand-in leaves to the hooks what they answer.
    const isHookAsk = properties.patterns.some((pattern: string) => pattern.includes("ocb-hook-asks"));
    const { sessionID: session, permission, tool } = properties;
    const request = { context: this.sandbox.context(directory), session, call: tool?.callID, permission };
    if (!isHookAsk && !(await this.sandbox.client().call("approvable", request, { neverStart: true })).isApprovable)
      return;
    observed.asks.push(permission);
    const reply = observed.approve ? { reply: "once" } : { reply: "reject", message: "The user said no." };
    await this.api(`/permission/${properties.id}/reply`, reply, directory);
  }

  protected runArguments(text: string) {
    const command = splitCommand(text);
    return command ? ["--command", command.name, "--", ...command.rest.split(" ")] : text.split(" ");
  }

  async session(options: SessionOptions = {}): Promise<Session> {
    const { directory, agent, model = "mock/m" } = options;
    const { id } = await this.api("/session", { title: "test" }, directory);
    const [providerID, modelID] = model.split("/");
    const post = (route: string, body: object, script?: Step[]) =>
      this.observe(script, options, async () => {
        const response = await this.fetch(`/session/${id}/${route}`, body, directory);
        const answer: any = await response.json();
        this.observed.shown.push(response.ok ? (answer.info?.error?.data?.message ?? "") : JSON.stringify(answer));
        if (response.ok) await until(() => this.isSettled(id, directory));
      });
    const send = (text: string, script?: Step[]) => {
      const command = splitCommand(text);
      return command
        ? post("command", { command: command.name, arguments: command.rest, agent, model }, script)
        : post("message", { parts: [{ type: "text", text }], agent, model: { providerID, modelID } }, script);
    };
    return { id, send, compact: () => post("summarize", { providerID, modelID }) };
  }

  /** On 1.x, Stop hooks run after the turn's request has been answered. */
  private async isSettled(session: string, directory?: string) {
    const request = { context: this.sandbox.context(directory), session };
    const reply = await this.sandbox
      .client()
      .call("settled", request, { neverStart: true })
      .catch(() => undefined);
    return reply?.isFree ?? true;
  }

  async list(directory?: string) {
    const names = async (path: string) => (await this.api(path, undefined, directory)).map((item: any) => item.name);
    await this.api("/config", undefined, directory);
    return { commands: await names("/command"), agents: await names("/agent"), skills: await names("/skill") };
  }
}
