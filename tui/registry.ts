import { autoapprove } from "./autoapprove/index.tsx";
import { autopilot } from "./autopilot/index.tsx";
import { enchanter } from "./enchanter/index.tsx";
import type { Feature, FeatureKey } from "./feature.ts";
import { notifications } from "./notifications/index.tsx";
import { plugins } from "./plugins/index.tsx";
import { queue } from "./queue/index.tsx";
import { sessions } from "./sessions/index.tsx";
import { tps } from "./tps/index.tsx";
import { usage } from "./usage/index.tsx";

/** In the order in which they start and show in the sidebar. */
export const FEATURES: Feature[] = [
  tps,
  autoapprove,
  usage,
  notifications,
  sessions,
  enchanter,
  autopilot,
  queue,
  plugins,
];

export const STRIP_ORDER: FeatureKey[] = ["tps", "queue", "enchanter", "autoapprove"];
