import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll } from "@jest/globals";

/** Sits between the sandbox and the App, so that a test can deliver webhooks late and out of order. */
export function useRelay(bot) {
  let target;
  let held;
  const forward = ({ headers, body }) => fetch(target, { method: "POST", headers, body });
  const server = createServer((request, response) => {
    const headers = Object.entries(request.headers).filter(([name]) =>
      /^x-|content-type/.test(name),
    );
    void text(request)
      .then((body) =>
        held?.events.test(request.headers["x-github-event"])
          ? held.hooks.push({ headers, body })
          : forward({ headers, body }),
      )
      .then(() => response.end());
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    target = bot.sandbox.webhookUrl;
    bot.sandbox.webhookUrl = `http://127.0.0.1:${server.address().port}/`;
  });
  afterAll(() => server.close());

  return {
    /** Runs `action` at the start of a second, and returns the webhooks for `events` that it caused. */
    async holdBack(events, action) {
      bot.advance(1000 - (bot.now() % 1000));
      held = { events, hooks: [] };
      await action();
      await bot.settle();
      const { hooks } = held;
      held = undefined;
      return hooks;
    },
    async deliver(hooks) {
      for (const hook of hooks) {
        await forward(hook);
        await bot.settle();
      }
    },
  };
}
