import type { BackendFactory, IQueueBackend } from "bullmq";
import type { Change, Range } from "./store.ts";

/** What differs between Redis and the embedded database. All else is written once, above this. */
export interface Adapter {
  rows: Rows;
  bull: BullConnections;
  lost?: Promise<Error>;
  close(): Promise<void>;
}

export interface BullConnections {
  backend: BackendFactory<IQueueBackend, object>;
  /** Fails fast. */
  producer: object;
  /** Waits out an outage. */
  worker: object;
  queueNames(): Promise<string[]>;
  /** Calls back when the server is back, perhaps without its data. */
  onReconnect?(listener: () => void): void;
}

/** An empty `json` is an absent row, and an `expiresAt` of 0 is never. */
export interface TextChange {
  kind: Change["kind"];
  table: string;
  id: string;
  json: string;
  expiresAt: number;
}

export type TextRow = [id: string, json: string, expiresAt: number];

/** Tables of JSON text. A row whose `expiresAt` is at or before `now` does not exist. */
export interface Rows {
  get(table: string, ids: readonly string[], now: number): Promise<(string | null)[]>;
  list(table: string, range: Range, now: number): Promise<TextRow[]>;
  count(table: string, now: number): Promise<number>;
  write(changes: readonly TextChange[], now: number): Promise<boolean>;
  tables(): Promise<string[]>;
  removeExpired(now: number): Promise<void>;
}
