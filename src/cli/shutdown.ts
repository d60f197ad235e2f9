/** Stops in order on the first signal. A second one ends the process at once. */
export function onShutdown(stop: () => Promise<void>): void {
  const signals = ["SIGINT", "SIGTERM"] as const;
  const handle = (): void => {
    for (const signal of signals) process.off(signal, handle);
    void stop().then(() => process.exit(0));
  };
  for (const signal of signals) process.on(signal, handle);
}
