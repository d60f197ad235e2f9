import { setFlagsFromString } from "node:v8";

const CHECK_EVERY_MS = 250;
/** There is load when the main thread computes for more than this share of the time. */
const BUSY = 0.5;

let isBusy = false;

function setFlags(): void {
  setFlagsFromString(`--semi-space-growth-factor=${isBusy ? 2 : 1}`);
  setFlagsFromString(`--heap-growing-percent=${isBusy ? 0 : 20}`);
}

/**
 * V8 sizes its heap for the machine. Even under a trickle of work, it swells the young generation
 * by 30 MB and lets garbage reach three times the live data. Only for a process of Bowsprit's own.
 */
export function keepHeapSmall(): void {
  setFlags();
  // Starting a thread puts the growth factor back.
  process.on("worker", (thread) => thread.once("online", setFlags));
}

/** Not the event loop's utilization, which also counts waiting for a core on a busy machine. */
function readClocks(): { now: number; cpuMs: number } {
  const { user, system } = process.threadCpuUsage();
  return { now: performance.now(), cpuMs: (user + system) / 1000 };
}

/** A roomy heap saves CPU, so V8 has its way while there is load. */
export function letHeapGrowUnderLoad(): void {
  let last = readClocks();
  setInterval(() => {
    const present = readClocks();
    const hasLoad = present.cpuMs - last.cpuMs > BUSY * (present.now - last.now);
    last = present;
    if (hasLoad === isBusy) return;
    isBusy = hasLoad;
    setFlags();
  }, CHECK_EVERY_MS).unref();
}
