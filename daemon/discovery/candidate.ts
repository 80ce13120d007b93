// What discovery finds: where a plugin is and whether it is on. Nothing of its components has been read yet.
import type { Environment } from "../../protocol/paths.ts";
import type { PluginStatus } from "../../protocol/status.ts";
import type { PluginLocation } from "../components/load-plugin.ts";
import type { Layer } from "../config/layers.ts";
import type { Config, SourceFormat } from "../config/schema.ts";
import type { Inputs } from "../files/inputs.ts";
import type { Repository } from "../files/repository.ts";
import type { ClaudeSettings } from "./claude-settings.ts";

export interface Source {
  path: string;
  label: string;
  format: SourceFormat;
  enabled: boolean;
  origin: Layer["scope"] | "default";
  originFile?: string;
  isClaudesOwn: boolean;
  /** Claude's settings decide what is on. Otherwise all that is installed is. */
  mirrorsClaude: boolean;
}

export interface Decision {
  enabled: boolean;
  scope: PluginStatus["source"];
  file?: string;
  /** Why it is off. */
  reason?: string;
}

export interface Candidate {
  id: string;
  /** Ids that its marketplace has since renamed. */
  formerIds?: string[];
  source: Source;
  decision: Decision;
  /** Absent when none of `tried` exists. */
  location?: PluginLocation;
  resolvedVia?: string;
  tried: string[];
  /** Why there is no location. */
  problem?: string;
  /** The repository brings it, so it needs trust. */
  isFromRepository: boolean;
}

/** All that discovery works from. */
export interface Survey {
  env: Environment;
  directory: string;
  repository: Repository;
  layers: Layer[];
  config: Config;
  claude: ClaudeSettings;
  /** Settings, registries and catalogues, which are few and are checked before every tool call. */
  inputs: Inputs;
  /** Whether plugin folders exist, which grows with their number. */
  rootInputs: Inputs;
}

export function splitId(id: string): { name: string; marketplace: string } {
  const at = id.lastIndexOf("@");
  return at > 0 ? { name: id.slice(0, at), marketplace: id.slice(at + 1) } : { name: id, marketplace: "" };
}
