// The `plugins` key of the config: one entry for each TUI feature, and one for recall.
import { z } from "zod";

const enabled = z.boolean().default(true);
const toggle = z.strictObject({ enabled }).prefault({});

function withSettings<Shape extends z.ZodRawShape>(shape: Shape) {
  const settings = z.strictObject(shape);
  const feature = z.strictObject({ enabled, settings: settings.prefault({} as z.input<typeof settings>) });
  return feature.prefault({} as z.input<typeof feature>);
}

const usageProvider = z
  .strictObject({
    enabled,
    collect: z.boolean().default(false).describe("Keeps 90 days of readings for the chart."),
  })
  .prefault({});

// Any text passes, so that the feature itself can show what is wrong with it.
const model = z.string().optional();
const soundFile = z.string().optional();

export const featureSettings = z.strictObject({
  tps: toggle.describe("The token rate beside the prompt."),
  autoapprove: toggle.describe("A switch that approves a session family's permission requests."),
  usage: withSettings({ copilot: usageProvider, codex: usageProvider }).describe("Copilot and Codex quotas."),
  notifications: withSettings({
    volume: z.number().min(0).max(100).default(40).describe("Percent."),
    eventFiles: z
      .strictObject({
        "question.asked": soundFile,
        "permission.asked": soundFile,
        "session.error": soundFile,
        "session.completed": soundFile,
      })
      .prefault({})
      .describe("A sound file for each event. Relative paths start from ~/.config/opencode/sounds."),
  }).describe("Sounds and desktop notifications."),
  sessions: withSettings({
    recentSessions: z.int().min(1).max(50).default(5).describe("How many sessions the sidebar lists."),
  }).describe("Recent sessions in the sidebar."),
  enchanter: withSettings({
    model: model.describe("The model that rewrites drafts, as provider/model. Required."),
  }).describe("Rewrites the draft in the prompt."),
  autopilot: withSettings({
    model: model.describe("The model that audits progress, as provider/model. Required."),
    maxTurns: z.int().min(1).default(6).describe("Turns that a goal may start, the first included."),
    minConfidenceToContinue: z.number().min(0).max(1).default(0.8).describe("A less confident audit pauses the goal."),
    cooldownMs: z.int().min(0).max(86_400_000).default(5000).describe("The least time between two turns' starts."),
    askPolicy: z
      .enum(["auto", "manual", "block", "aggressive"])
      .default("auto")
      .describe("auto approves permissions, aggressive also rejects questions, manual (or block) does neither."),
  }).describe("Goal: continues a session until an objective is met."),
  queue: toggle.describe("Drafts that are sent one per turn."),
  plugins: toggle.describe("The plugins panel. Hooks' notices and dialogs show even without it."),
  databasesessions: toggle.describe("The six session recall tools."),
});
export type FeatureSettings = z.infer<typeof featureSettings>;
