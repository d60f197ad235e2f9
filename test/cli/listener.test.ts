import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "@jest/globals";
import { listen } from "../../src/service/listener.ts";

test("closing finishes the answer under way, and waits for no connection that is merely open", async () => {
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  const url = new URL(listener.withPort("http://127.0.0.1:0"));
  // Browsers open a connection before they have a use for it.
  const spare = connect(Number(url.port), url.hostname).resume();
  await once(spare, "connect");
  const asked = new Promise((resolve) => listener.answerWith((_, response) => resolve(response)));
  const answer = fetch(url);
  const response = await asked;

  const closed = Promise.all([listener.close(), once(spare, "close")]);
  setImmediate(() => response.end("stored"));
  expect(await (await answer).text()).toBe("stored");
  await closed;
});
