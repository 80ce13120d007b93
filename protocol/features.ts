// The `plugins` key of the config: one entry for each TUI feature, and one for recall.
import { z } from "zod";

const enabled = z.boolean().default(true);
const toggle = z.strictObject({ enabled }).prefault({});

export const featureSettings = z.strictObject({
  tps: toggle,
  autoapprove: toggle,
  usage: toggle,
  notifications: toggle,
  sessions: toggle,
  enchanter: toggle,
  autopilot: toggle,
  queue: toggle,
  plugins: toggle,
  databasesessions: toggle.describe("The six session recall tools."),
});
export type FeatureSettings = z.infer<typeof featureSettings>;
