import { isVariant, overrideJob } from "../../config/layers.ts";
import type { JobEntry, JobSettings } from "./settings.ts";

export interface Need {
  name: string;
  isSoft: boolean;
}

/** A variant takes what it leaves out from the entry of its name that has no branch filter. */
export function withInherited(entries: JobSettings, entry: JobEntry): JobEntry {
  const general = entries.find((other) => other.name === entry.name && !isVariant(other));
  return general && isVariant(entry) ? (overrideJob(general, entry) as JobEntry) : entry;
}

export function needsOf({ needs = [] }: JobEntry): Need[] {
  return needs.map((need) =>
    typeof need === "string"
      ? { name: need, isSoft: false }
      : { name: need.name, isSoft: need.soft ?? false },
  );
}
