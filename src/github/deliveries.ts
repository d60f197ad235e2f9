import { type GitHub, nextLink } from "./client.ts";

export interface Attempt {
  /** In decimal: it is too large for a number. */
  id: string;
  /** The same for every attempt at one webhook. */
  guid: string;
  event: string;
  action: string | null;
  at: number;
  isAccepted: boolean;
}

interface AttemptJson {
  id: number | bigint;
  guid: string;
  event: string;
  action: string | null;
  delivered_at: string;
  status_code: number;
}

/** A page of attempts, newest first. GitHub's own filter for failures may leave out time-outs. */
export async function listAttempts(
  asApp: GitHub,
  cursor: string | undefined,
): Promise<{ attempts: Attempt[]; next: string | undefined }> {
  const answer = await asApp.restAnswer<AttemptJson[]>("GET /app/hook/deliveries", {
    per_page: 100,
    cursor,
  });
  const attempts = answer.data.map(({ id, guid, event, action, delivered_at, status_code }) => ({
    id: String(id),
    guid,
    event,
    action,
    at: Date.parse(delivered_at),
    isAccepted: status_code >= 200 && status_code < 300,
  }));
  const link = nextLink(answer);
  return { attempts, next: (link && new URL(link).searchParams.get("cursor")) ?? undefined };
}

export async function readPayload(asApp: GitHub, id: string): Promise<object | null> {
  const { request } = await asApp.rest<{ request: { payload: object | null } }>(
    "GET /app/hook/deliveries/{delivery_id}",
    { delivery_id: id },
  );
  return request.payload;
}
