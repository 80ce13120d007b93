// Which sound file belongs to which event.
import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Environment, homeDirectory, xdgHome } from "../../protocol/paths.ts";

export const EVENTS = {
  "question.asked": {
    title: "Question",
    message: "A question waits for you",
    sound: "question",
    file: /question|staplebops-01/i,
  },
  "permission.asked": {
    title: "Permission",
    message: "A permission request waits for you",
    sound: "permission",
    file: /permission|staplebops-02/i,
  },
  "session.error": { title: "Error", message: "The turn failed", sound: "error", file: /error|nope/i },
  "session.completed": { title: "Completed", message: "The turn is done", sound: "done", file: /complete|done/i },
} as const;
export type SoundEvent = keyof typeof EVENTS;
export const SOUND_EVENTS = Object.keys(EVENTS) as SoundEvent[];

export interface Sounds {
  files: Partial<Record<SoundEvent, string>>;
  /** For an event that has no file, when the host plays nothing either. */
  fallback?: string;
  warnings: string[];
}

const AUDIO_FILE = /\.(aac|aiff?|flac|m4a|mp3|oga|ogg|opus|wav)$/i;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function discover(directory: string): string[] {
  try {
    const names = readdirSync(directory).filter((name) => AUDIO_FILE.test(name));
    return names.sort().map((name) => join(directory, name));
  } catch {
    // Most users have no such folder.
    return [];
  }
}

export function findSounds(env: Environment, overrides: Sounds["files"]): Sounds {
  const directory = join(xdgHome(env, "CONFIG"), "opencode/sounds");
  const discovered = discover(directory);
  const sounds: Sounds = { files: {}, fallback: discovered[0], warnings: [] };
  for (const event of SOUND_EVENTS) {
    sounds.files[event] = discovered.find((file) => EVENTS[event].file.test(basename(file)));
    const override = overrides[event];
    if (!override) continue;
    const path = resolve(
      directory,
      override.replace(/^~(?=\/)/, () => homeDirectory(env)),
    );
    if (!AUDIO_FILE.test(path)) sounds.warnings.push(`${event}: ${override} is not an audio file.`);
    else if (!isFile(path)) sounds.warnings.push(`${event}: ${override} is missing.`);
    else sounds.files[event] = path;
  }
  return sounds;
}
