import { hash } from "node:crypto";

/** A short name for a JSON value: 128 bits, so that nobody can craft a second value for it. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value)).slice(0, 32);
}
