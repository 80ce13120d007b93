// A scripted model recalls an earlier conversation on each real host.
import { beforeAll, describe, expect, test } from "vitest";
import { call, type ModelRequest, OPENCODE_HOSTS, useHost } from "../harness/index.ts";

const CONFIG = "home/.config/opencode/ocb.jsonc";
const TOOLS = ["context", "list", "message", "messages", "search", "transcript"].map((name) => `session-${name}`);

const idIn = (request: ModelRequest, prefix: string) => new RegExp(`${prefix}_\\w+`).exec(request.toolResults[0]!)![0];
const recallToolsIn = ({ tools }: { tools: string[] }) => tools.filter((tool) => tool.startsWith("session-")).sort();

describe.each(OPENCODE_HOSTS)("%s", (kind) => {
  const rig = useHost(kind);
  let earlier: string;
  let elsewhere: string;

  beforeAll(async () => {
    const session = await rig.host.session();
    await session.send("What shall we name the cache?", [
      { text: "Let me look.", calls: [{ tool: "Bash", input: { command: "echo tool-output", description: "Look" } }] },
      "Name it Pelican.",
    ]);
    earlier = session.id;
    const other = await rig.host.session({ directory: rig.sandbox.addProject("other") });
    await other.send("The other project has a walrus.");
    elsewhere = other.id;
  });

  test("the model finds and reads an earlier conversation through all six tools", async () => {
    const turn = await rig.host.send("Why pelican?", [
      { text: "I will search for pelican.", ...call("session-search", { query: "PELICAN" }) },
      call("session-list", { since: "1d" }),
      (request) => call("session-messages", { session: idIn(request, "ses"), role: "user" }),
      (request) => call("session-message", { message: idIn(request, "msg") }),
      (request) => call("session-context", { message: idIn(request, "msg"), before: 1 }),
      (request) => call("session-transcript", { session: idIn(request, "ses") }),
    ]);
    const [search, list, messages, message, context, transcript] = turn.last.toolResults;
    expect(recallToolsIn(turn.last)).toEqual(TOOLS);
    expect(search).toMatch(new RegExp(`^${earlier} "test"\n  msg_\\w+ assistant \\S+: Name it Pelican.$`));
    expect(list).toMatch(new RegExp(`${earlier} \\S+ "test" 1 user, 2 assistant`));
    expect(list).not.toContain(elsewhere);
    expect(messages).toMatch(/\nmsg_\w+ user \S+: What shall we name the cache\?$/);
    const textsIn = (output = "") => output.split(/\n--- .*\n/).slice(1);
    expect(textsIn(message)).toEqual(["Name it Pelican."]);
    expect(textsIn(context)).toEqual(["Let me look.", "Name it Pelican."]);
    expect(textsIn(transcript)).toEqual(["What shall we name the cache?", "Let me look.", "Name it Pelican."]);
    expect(turn.asks).toEqual([]);
  });

  test("a wrong argument gets a message that says what to send", async () => {
    const turn = await rig.host.send("Go.", [call("session-list", { since: "last week" }), call("session-search")]);
    expect(turn.last.toolResults[0]).toMatch(/since: .*last week.* is not a time. Use an ISO date/);
    expect(turn.last.toolResults[1]).toContain("query");
  });

  test("another project is read only with the user's consent", async () => {
    const script = [call("session-search", { query: "walrus", project: "all" })];
    const refused = await rig.host.send("Go.", script);
    expect(refused.asks).toEqual(["recall_other_projects"]);
    expect(refused.last.conversation).not.toContain("has a walrus");

    const allowed = await rig.host.send("Go.", [call("session-transcript", { session: elsewhere })], { approve: true });
    expect(allowed.asks).toEqual(["recall_other_projects"]);
    expect(allowed.last.toolResults[0]).toContain("has a walrus");

    rig.sandbox.write({ [CONFIG]: { recall: { allProjects: true } } });
    const unasked = await rig.host.send("Go.", script);
    rig.sandbox.remove(CONFIG);
    expect(unasked.asks).toEqual([]);
    expect(unasked.last.toolResults[0]).toContain("has a walrus");
  });

  test("the switch removes the tools", async () => {
    rig.sandbox.write({ [CONFIG]: { plugins: { databasesessions: { enabled: false } } } });
    const turn = await rig.host.send("Go.", [], { directory: rig.sandbox.addProject("fresh") });
    rig.sandbox.remove(CONFIG);
    expect(turn.last.tools).toContain("read");
    expect(recallToolsIn(turn.last)).toEqual([]);
  });
});
