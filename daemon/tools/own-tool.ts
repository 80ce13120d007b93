import type { z } from "zod";
import type { ClientContext } from "../../protocol/context.ts";
import type { View } from "../index/view.ts";
import type { Exchange } from "../server/exchange.ts";

export interface ToolCaller {
  context: ClientContext;
  session: string;
  /** The assistant message that holds the call. */
  message: string;
  exchange: Exchange;
  view(): Promise<View>;
}

/** A tool that ocb gives the model. A `UserError` reaches the model as the call's error. */
export interface OwnTool<Input = unknown> {
  name: string;
  description: string;
  /** Checks each call, and is shown to the model as JSON Schema. */
  input: z.ZodType<Input>;
  run(input: Input, caller: ToolCaller): Promise<string>;
}
