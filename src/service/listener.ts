import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../model/time.ts";
import type { Options } from "./settings.ts";

/** GitHub waits no longer for the answer to a webhook. */
const ANSWER_GRACE = 10 * SECOND;

/** A port whose answers can change hands, from the set-up page to the App. */
export interface Listener {
  answerWith: (handler: RequestListener) => void;
  /** Replaces port 0 in an address with the port that was picked. */
  withPort: (url: string) => string;
  /** Finishes the answers that are under way, and then hangs up on everyone. */
  close: () => Promise<void>;
}

export async function listen({ host, port }: Options): Promise<Listener> {
  let answer: RequestListener = (_, response) => response.writeHead(503).end("starting\n");
  const unanswered = new Set<ServerResponse>();
  const server = createServer((request, response) => {
    unanswered.add(response.once("close", () => unanswered.delete(response)));
    answer(request, response);
  });
  await once(server.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    throw new Error(
      cause.code === "EADDRINUSE"
        ? `Port ${port} is in use. Stop what is using it, or set PORT to another.`
        : `Cannot listen on ${host}, port ${port} (${cause.code}). Check HOST and PORT.`,
      { cause },
    );
  });
  const picked = (server.address() as AddressInfo).port;
  return {
    answerWith: (handler) => void (answer = handler),
    withPort: (url) => url.replace(/:0$/, `:${picked}`),
    close: () => shutDown(server, unanswered),
  };
}

/** Node alone would wait for ever on a browser or proxy that keeps its connection in use. */
async function shutDown(server: Server, unanswered: ReadonlySet<ServerResponse>): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const answered = Promise.allSettled([...unanswered].map((response) => once(response, "close")));
  await Promise.race([answered, sleep(ANSWER_GRACE, undefined, { ref: false })]);
  server.closeAllConnections();
  await closed;
}
