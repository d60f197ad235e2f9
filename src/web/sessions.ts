import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import type { Login } from "../model/people.ts";
import { HOUR } from "../model/time.ts";
import { put, remove, type Store, table } from "../storage/store.ts";

export interface Session {
  id: string;
  login: Login;
  token: string;
}

/** As long as GitHub's user access tokens last. */
export const SESSION_LIFE = 8 * HOUR;

const CIPHER = "aes-256-gcm";
/** Each key seals one token and nothing else, so its nonce can be fixed. */
const NONCE = Buffer.alloc(12);

/** Only the cookie can find and unseal a row, so a copy of the store holds no usable token. */
const sessions = table<{ login: Login; sealed: string; tag: string }>("sessions");

const idOf = (secret: string): string => hash("sha256", `id ${secret}`);
const keyOf = (secret: string): Buffer => hash("sha256", `key ${secret}`, "buffer");

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Gives the secret for the cookie. */
export async function startSession(store: Store, login: Login, token: string): Promise<string> {
  const secret = newSecret();
  const cipher = createCipheriv(CIPHER, keyOf(secret), NONCE);
  const sealed = cipher.update(token, "utf8", "hex") + cipher.final("hex");
  const row = { login, sealed, tag: cipher.getAuthTag().toString("hex") };
  await store.write([put(sessions, idOf(secret), row, SESSION_LIFE)]);
  return secret;
}

export async function readSession(store: Store, secret: string): Promise<Session | undefined> {
  const id = idOf(secret);
  const row = await store.get(sessions, id);
  if (!row) return undefined;
  const decipher = createDecipheriv(CIPHER, keyOf(secret), NONCE);
  decipher.setAuthTag(Buffer.from(row.tag, "hex"));
  const token = decipher.update(row.sealed, "hex", "utf8") + decipher.final("utf8");
  return { id, login: row.login, token };
}

export async function endSession(store: Store, { id }: Session): Promise<void> {
  await store.write([remove(sessions, id)]);
}
