// Plays files one after another, with the first of the system's players that can.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";

const LONGEST_SOUND_MS = 15_000;
const PULSE_FULL_VOLUME = 65_536;

/** By percent of full volume. */
const PLAYERS: Record<string, (volume: number) => string[]> = {
  afplay: (volume) => ["-v", String(volume / 100)],
  ffplay: (volume) => ["-nodisp", "-autoexit", "-loglevel", "quiet", "-volume", String(volume)],
  mpv: (volume) => ["--no-video", "--no-terminal", `--volume=${volume}`],
  "pw-play": (volume) => [`--volume=${volume / 100}`],
  paplay: (volume) => [`--volume=${Math.round((volume / 100) * PULSE_FULL_VOLUME)}`],
};

/** `file` is absolute, so no player takes it for an option. */
async function playNow(file: string, volume: number): Promise<void> {
  for (const [player, options] of Object.entries(PLAYERS)) {
    const playing = promisify(execFile)(player, [...options(Math.round(volume)), file], { timeout: LONGEST_SOUND_MS });
    const isPlayed = await playing.then(
      () => true,
      (error: { killed?: boolean }) => error.killed,
    );
    if (isPlayed) return;
  }
  throw new Error(`${basename(file)} did not play. It needs one of ${Object.keys(PLAYERS).join(", ")}.`);
}

export function createPlayer(): (file: string, volume: number) => Promise<void> {
  const waiting = new Set<string>();
  let last: Promise<unknown> = Promise.resolve();
  return async (file, volume) => {
    // A burst of the same event is one sound, not a backlog.
    if (waiting.has(file)) return;
    waiting.add(file);
    const played = last.then(() => {
      waiting.delete(file);
      return playNow(file, volume);
    });
    last = played.catch(() => {});
    await played;
  };
}
