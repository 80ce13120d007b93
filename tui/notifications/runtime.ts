// Turns the host's events into at most one notification and one sound each.

import { setTimeout as delay } from "node:timers/promises";
import { createSignal } from "solid-js";
import { messageOf } from "../../protocol/text.ts";
import type { FeatureContext } from "../feature.ts";
import type { HostEvent } from "../host/host.ts";
import { oneLine } from "../shared/text.ts";
import { createPlayer } from "./player.ts";
import { EVENTS, findSounds, type SoundEvent, type Sounds } from "./sounds.ts";

export interface Notifier {
  volume(): number;
  isMuted(): boolean;
  warnings(): string[];
  sounds(): Sounds;
  toggleMute(): void;
  changeVolume(steps: number): Promise<void>;
  test(event: SoundEvent): Promise<void>;
}

const VOLUME_STEP = 10;
/** A request that a hook or auto-approve answers at once needs nobody's attention. */
const ASK_GRACE_MS = 500;

export function createNotifier({ host, daemon, approver, settings, onEvent }: FeatureContext): Notifier {
  const [isMuted, setMuted] = createSignal(false);
  const [unsavedVolume, setUnsavedVolume] = createSignal<number>();
  const [playProblem, setPlayProblem] = createSignal<string>();
  const volume = (): number => unsavedVolume() ?? settings().notifications.settings.volume;
  const sounds = (): Sounds => findSounds(process.env, settings().notifications.settings.eventFiles);
  const play = createPlayer();
  let saving: Promise<unknown> = Promise.resolve();

  async function notify(event: SoundEvent, session: string): Promise<void> {
    const native = host.nativeAlerts();
    const isAudible = !isMuted() && volume() > 0 && !native.sounds;
    const { files, fallback } = sounds();
    const { message, sound: name } = EVENTS[event];
    const sound = isAudible && !files[event] && { name, volume: volume() / 100 };
    const title = oneLine(host.sessions.title(session) ?? "OpenCode");
    const hasSounded = await host.alert({ title, message, isShown: !native.shows, sound });
    const file = files[event] ?? fallback;
    if (isAudible && !hasSounded && file) setPlayProblem(await play(file, volume()).then(() => undefined, messageOf));
  }

  async function soundEventOf(event: HostEvent): Promise<SoundEvent | undefined> {
    if (event.type === "asked") {
      await delay(ASK_GRACE_MS);
      if (await approver.isApproved(event.id)) return undefined;
      return host.sessions.asks(event.session).some(({ id }) => id === event.id) ? `${event.kind}.asked` : undefined;
    }
    if (event.type !== "turnEnded" || host.sessions.isChild(event.session)) return undefined;
    if (event.ending === "failed") return "session.error";
    return event.ending === "completed" && event.session === host.session() ? "session.completed" : undefined;
  }

  onEvent(async (event) => {
    const soundEvent = await soundEventOf(event);
    if (soundEvent && host.sessions.isHere(event.session)) await notify(soundEvent, event.session);
  });

  async function saveVolume(value: number): Promise<void> {
    try {
      await daemon.query("setFeatureSetting", { feature: "notifications", key: "volume", value });
      await daemon.loadSettings();
    } finally {
      if (unsavedVolume() === value) setUnsavedVolume(undefined);
    }
  }

  return {
    volume,
    isMuted,
    sounds,
    warnings() {
      const { warnings, files } = sounds();
      const isOverruled = host.nativeAlerts().sounds && Object.values(files).some(Boolean);
      const overruled = isOverruled ? "OpenCode's own notifier plays its sounds in place of these files." : undefined;
      return [...warnings, playProblem(), overruled].filter((warning) => warning !== undefined);
    },
    toggleMute: () => setMuted(!isMuted()),
    async changeVolume(steps) {
      const value = setUnsavedVolume(Math.min(100, Math.max(0, volume() + steps * VOLUME_STEP)));
      // In order, so that the last click is the one that stays.
      saving = saving.catch(() => {}).then(() => saveVolume(value));
      await saving;
    },
    async test(event) {
      const { files, fallback } = sounds();
      const file = files[event] ?? fallback;
      if (!file) throw new Error("There is no sound file. Put one in ~/.config/opencode/sounds.");
      await play(file, volume());
    },
  };
}
