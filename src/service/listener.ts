import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { Options } from "./settings.ts";

/** A port whose answers can change hands, from the set-up page to the App. */
export interface Listener {
  answerWith: (handler: RequestListener) => void;
  /** Replaces port 0 in an address with the port that was picked. */
  withPort: (url: string) => string;
  close: () => Promise<void>;
}

export async function listen({ host, port }: Options): Promise<Listener> {
  let answer: RequestListener = (_, response) => response.writeHead(503).end("starting\n");
  const server = createServer((request, response) => answer(request, response));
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
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}
