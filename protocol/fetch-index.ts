import type { CallOptions, Client } from "./client.ts";
import type { ClientContext } from "./context.ts";
import type { Push } from "./frames.ts";
import type { HostIndex } from "./host-index.ts";

/** The current index. It is `held` itself when that has not changed. */
export async function fetchIndex(
  client: Client,
  context: ClientContext,
  { held, ...options }: CallOptions & { held?: HostIndex } = {},
): Promise<HostIndex> {
  const onPush = (push: Push): void => {
    if (push.type === "draft") held = push.index;
  };
  const request = { context, revision: held?.revision };
  const { index } = await client.call("index", request, { ...options, repeatable: true, onPush });
  return (index ?? held) as HostIndex;
}
