// A worker thread: runs queries in order. Those that arrive together share one flush to disk.
import { readFileSync } from "node:fs";
import {
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  workerData,
} from "node:worker_threads";
import type { messages } from "@electric-sql/pglite";
import type { Answer, Claim, Query, Reply, Request } from "./messages.ts";
import { startPostgres } from "./postgres.ts";

const LONGEST_BATCH_MS = 10;

const claim = workerData as Claim;
const port = parentPort as MessagePort;
const send = (reply: Reply): void => port.postMessage(reply);
const postgres = await startPostgres(claim.path, (channel, payload) =>
  send({ kind: "notification", channel, payload }),
);

async function answer({ id, text, params }: Query): Promise<Answer> {
  try {
    return { kind: "rows", id, rows: await postgres.query(text, params) };
  } catch (error) {
    const { message, code, detail, severity } = error as messages.DatabaseError;
    if (severity === "PANIC" || severity === "FATAL") throw error;
    return { kind: "error", id, message, code, detail };
  }
}

/** A process that was suspended for long enough may wake to find that its lock was taken. */
function checkClaim(): void {
  if (readFileSync(claim.ownerFile, "utf8") !== claim.owner) {
    throw new Error(`Another process has taken over ${claim.path}.`);
  }
}

function nextRequest(): Request | undefined {
  return receiveMessageOnPort(port)?.message as Request | undefined;
}

async function runBatch(first: Request): Promise<void> {
  checkClaim();
  const until = performance.now() + LONGEST_BATCH_MS;
  // Reads that follow a write are held too, so that nobody acts on what a crash could undo.
  const held: Answer[] = [];
  let request: Request | undefined = first;
  while (request !== undefined && request !== "close") {
    const result = await answer(request);
    if (request.durable || held.length > 0) held.push(result);
    else send(result);
    request = performance.now() < until ? nextRequest() : undefined;
  }
  if (held.length > 0) {
    // The suspension can come in the middle of a batch.
    checkClaim();
    await postgres.flush();
  }
  held.forEach(send);
  if (request === "close") {
    await postgres.close();
    process.exit();
  }
}

// A batch awaits only microtasks, so it ends before the next message is delivered.
port.on("message", (request: Request) => void runBatch(request));
