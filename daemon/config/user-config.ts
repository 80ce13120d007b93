import type { ClientContext } from "../../protocol/context.ts";
import type { Diagnostic } from "../../protocol/status.ts";
import { Inputs } from "../files/inputs.ts";
import { findRepository } from "../files/repository.ts";
import { mergeLayers, readLayers } from "./layers.ts";
import type { Config } from "./schema.ts";

export interface UserConfig extends Pick<Config, "plugins" | "recall"> {
  diagnostics: Diagnostic[];
}

/** The keys that no repository can set, read without loading any plugin. */
export function readUserConfig(context: ClientContext): UserConfig {
  const inputs = new Inputs();
  const { plugins, recall } = mergeLayers(readLayers(inputs, context, findRepository(inputs, context.directory).root));
  return { plugins, recall, diagnostics: inputs.diagnostics };
}
