import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Context, Hono } from "hono";
import { describePush, pushRef } from "../behaviour/pushes.ts";
import { createGitDirectory, NO_COMMIT } from "../git/store.ts";
import { canSee, demand } from "../state/access.ts";
import { ApiError, found } from "../state/errors.ts";
import { present } from "../state/history.ts";
import { BRANCHES } from "../state/queries.ts";
import type { Caller, Repo } from "../state/types.ts";
import { gate, type Services, type Visit } from "./gate.ts";

const FLUSH = "0000";
const UPLOAD_PACK = [
  "-c",
  "uploadpack.allowFilter=true",
  "-c",
  "uploadpack.allowAnySHA1InWant=true",
  "upload-pack",
  "--stateless-rpc",
];

function packet(line: string): string {
  return `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`;
}

/** Refs live in memory, so each fetch gets a directory that holds them as it should see them. */
async function uploadPack(
  repo: Repo,
  { view }: Visit,
  protocol: string,
  input?: Buffer,
): Promise<Buffer> {
  const gitDirectory = join(repo.git.directory, `fetch-${randomUUID()}`);
  const refs = view.all(repo.refs.values()).map(({ oid, name }) => `${oid} ${name}\n`);
  createGitDirectory(gitDirectory, BRANCHES + repo.defaultBranch);
  try {
    await writeFile(join(gitDirectory, "packed-refs"), refs.join(""));
    const args = [...UPLOAD_PACK, ...(input ? [] : ["--advertise-refs"]), gitDirectory];
    return (await repo.git.run(args, { input, gitDirectory, env: { GIT_PROTOCOL: protocol } }))
      .output;
  } finally {
    await rm(gitDirectory, { recursive: true });
  }
}

function advertiseForPush(repo: Repo): string {
  const refs = present.all(repo.refs.values()).map(({ oid, name }) => `${oid} ${name}`);
  const [first = `${NO_COMMIT} capabilities^{}`, ...rest] = refs;
  return [`${first}\0report-status delete-refs ofs-delta`, ...rest].map(packet).join("") + FLUSH;
}

async function receiveRef(caller: Caller, repo: Repo, command: string): Promise<string> {
  const [before, after, ref = ""] = command.split(/[ \0\n]/);
  try {
    const push = await describePush(repo, ref, after === NO_COMMIT ? undefined : after);
    if ((push.before ?? NO_COMMIT) !== before) return `ng ${ref} fetch first`;
    await pushRef(caller, push);
    return `ok ${ref}`;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return `ng ${ref} ${error.message}`;
  }
}

/** Git stores the objects; the refs move the way they do for the API, under the same rules. */
async function receivePack(caller: Caller, repo: Repo, body: Buffer): Promise<string> {
  const commands: string[] = [];
  let offset = 0;
  for (
    let length;
    (length = Number.parseInt(body.toString("latin1", offset, offset + 4), 16)) > 4;
    offset += length
  ) {
    commands.push(body.toString("utf8", offset + 4, offset + length));
  }
  const updates = commands.filter((command) => !command.startsWith("shallow "));
  if (updates.length === 0) return "";
  const input = body.subarray(offset + FLUSH.length);
  const unpack =
    input.length > 100_000 ? ["index-pack", "--stdin", "--fix-thin"] : ["unpack-objects", "-q"];
  if (input.length > 0) await repo.git.run(unpack, { input });
  const report = ["unpack ok"];
  for (const update of updates)
    report.push(await repo.git.exclusive(() => receiveRef(caller, repo, update)));
  return report.map(packet).join("") + FLUSH;
}

async function serve(
  { req }: Context,
  visit: Visit,
  fullName: string,
  service: string,
): Promise<Response> {
  const { caller, world, headers } = visit;
  const pushing = service === "git-receive-pack";
  const candidate = world.findRepo(fullName);
  const visible = candidate && canSee(caller, candidate) ? candidate : undefined;
  if (caller.kind === "anonymous" && (pushing || !visible)) {
    headers.set("www-authenticate", 'Basic realm="GitHub"');
    throw new ApiError(401, "Requires authentication");
  }
  const repo = found(visible, "Repository not found.");
  demand(caller, repo, pushing ? "contents:write" : "contents:read");
  const protocol = req.header("git-protocol") ?? "";
  const reply = (kind: string, ...parts: (string | Buffer)[]): Response =>
    new Response(Buffer.concat(parts.map((part) => Buffer.from(part))), {
      headers: { "content-type": `application/x-${service}-${kind}` },
    });
  if (req.method === "GET") {
    const refs = pushing ? advertiseForPush(repo) : await uploadPack(repo, visit, protocol);
    return reply("advertisement", packet(`# service=${service}`), FLUSH, refs);
  }
  const sent = Buffer.from(await req.arrayBuffer());
  const body = req.header("content-encoding") === "gzip" ? await promisify(gunzip)(sent) : sent;
  return reply(
    "result",
    await (pushing ? receivePack(caller, repo, body) : uploadPack(repo, visit, protocol, body)),
  );
}

/** Git's smart HTTP protocol at /OWNER/REPO.git. */
export function mountGit(app: Hono, services: Services): void {
  const handler = gate(services, (context) => {
    const { owner, name = "", service = context.req.query("service") ?? "" } = context.req.param();
    const repo = `${owner}/${name.replace(/\.git$/, "")}`;
    const write = context.req.method === "POST" && service === "git-receive-pack";
    return { repo, write, run: (visit) => serve(context, visit, repo, service) };
  });
  app.get("/:owner/:name/info/refs", handler);
  app.post("/:owner/:name/:service{git-[a-z]+-pack}", handler);
}
