// What the two providers share. Their endpoints are unofficial, so no field of a reply is taken on trust.
import type { Login } from "../host/host.ts";

export interface Quota {
  name: string;
  /** Percent, and above 100 in overage. Absent where there is no limit. */
  used?: number;
  detail?: string;
  resetsAt?: number;
}

export interface Reading {
  plan?: string;
  quotas: Quota[];
  notes: string[];
}

export interface Provider {
  key: "copilot" | "codex";
  title: string;
  /** The host's id for its login. */
  login: string;
  /** Tried in order, for as long as they answer 403 or 404. */
  urls(login: Login): string[];
  headers(login: Login): Record<string, string>;
  parse(reply: Fields, now: number): Reading;
}

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function numberOf(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

/** From a date or from seconds since the epoch, where 0 means unknown. */
export function timeOf(value: unknown): number | undefined {
  const time = new Date(typeof value === "string" ? value : (numberOf(value) ?? 0) * 1000).getTime();
  return time > 0 ? time : undefined;
}
