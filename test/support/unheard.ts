/** Does it with webhooks dropped: a lost webhook, or a set-up that the App need not follow. */
export async function unheard(bot, action) {
  await bot.people.setFaults({ dropWebhooks: true });
  const result = await action();
  await bot.settle();
  await bot.people.setFaults({});
  return result;
}
