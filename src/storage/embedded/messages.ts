/** The right to use a database folder, which lasts while `ownerFile` holds `owner`. */
export interface Claim {
  path: string;
  ownerFile: string;
  owner: string;
}

export interface Query {
  id: number;
  text: string;
  /** Without parameters, `text` may hold several statements. */
  params?: readonly unknown[];
  /** Answer only once the effect is on disk. */
  durable: boolean;
}

export type Request = Query | "close";

export type Answer =
  | { kind: "rows"; id: number; rows: unknown[] }
  | { kind: "error"; id: number; message: string; code?: string; detail?: string };

export type Reply = Answer | { kind: "notification"; channel: string; payload: string };
