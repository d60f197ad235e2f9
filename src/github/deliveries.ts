import type { GitHub } from "./client.ts";

export interface Attempt {
  /** In decimal: it is too large for a number. */
  id: string;
  /** The same for every attempt at one webhook. */
  guid: string;
  event: string;
  at: number;
  isAccepted: boolean;
}

interface AttemptJson {
  id: number | bigint;
  guid: string;
  event: string;
  delivered_at: string;
  status_code: number;
}

/** Pages of attempts, newest first. GitHub's own filter for failures may leave out time-outs. */
export async function* listAttempts(asApp: GitHub): AsyncGenerator<Attempt[]> {
  for await (const page of asApp.pages<AttemptJson[]>("GET /app/hook/deliveries")) {
    yield page.map(({ id, guid, event, delivered_at, status_code: status }) => ({
      id: String(id),
      guid,
      event,
      at: Date.parse(delivered_at),
      isAccepted: status >= 200 && status < 300,
    }));
  }
}

export async function readPayload(asApp: GitHub, id: string): Promise<object | null> {
  const { request } = await asApp.rest<{ request: { payload: object | null } }>(
    "GET /app/hook/deliveries/{delivery_id}",
    { delivery_id: id },
  );
  return request.payload;
}
