import { type KeyObject, randomBytes, verify } from "node:crypto";
import { z } from "zod";
import { suspension } from "../state/access.ts";
import { ApiError } from "../state/errors.ts";
import type { Account, Caller } from "../state/types.ts";
import type { World } from "../state/world.ts";

const TOKEN_LIFE_MS = 3600_000;
const JWT_LIFE_SECONDS = 600;

const claimsSchema = z.object({ iat: z.int(), exp: z.int(), iss: z.coerce.string() });

function decodePart<T>(part: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(Buffer.from(part, "base64url").toString()));
  } catch {
    return undefined;
  }
}

/** Credentials live by the real clock, which their holder reads too, whatever the sandbox's says. */
export class Tokens {
  readonly #world: World;
  readonly #publicKey: KeyObject;
  readonly #issued = new Map<string, { caller: Caller; expiresAt: number }>();

  constructor(world: World, publicKey: KeyObject) {
    this.#world = world;
    this.#publicKey = publicKey;
  }

  issue(caller: Caller): { token: string; expiresAt: number } {
    const token = `ghs_${this.#world.app.id}_${randomBytes(96).toString("base64url")}`;
    const expiresAt = Date.now() + TOKEN_LIFE_MS;
    this.#issued.set(token, { caller, expiresAt });
    return { token, expiresAt };
  }

  /** A user access token. */
  issueForPerson(account: Account, lifeMs: number): string {
    const token = `ghu_${randomBytes(18).toString("hex")}`;
    this.#issued.set(token, {
      caller: { kind: "person", account },
      expiresAt: Date.now() + lifeMs,
    });
    return token;
  }

  expireAll(): void {
    for (const grant of this.#issued.values()) grant.expiresAt = 0;
  }

  /** Who a header claims to be, and why that is refused if it is. */
  identify(authorization: string | undefined): { caller: Caller; refusal?: ApiError } {
    const world = this.#world;
    const anonymous: Caller = { kind: "anonymous", account: world.account("ghost") };
    if (!authorization) return { caller: anonymous };
    const [scheme = "", credential = ""] = authorization.split(" ");
    const basic = scheme.toLowerCase() === "basic" && Buffer.from(credential, "base64").toString();
    const token = basic ? (basic.split(":").findLast(Boolean) ?? "") : credential;
    const [, kind, name = ""] = /^(user|app)-(\w[\w-]*)$/.exec(token) ?? [];
    if (kind === "user") return { caller: { kind: "person", account: world.account(name) } };
    if (kind === "app" && name !== world.app.slug) {
      const app = world.appNamed(name);
      return { caller: { kind: "other-app", app, account: app.bot } };
    }
    if (token.split(".").length === 3) {
      const problem = this.#jwtProblem(token);
      return {
        caller: { kind: "jwt", account: world.app.bot },
        refusal: problem ? new ApiError(401, problem) : undefined,
      };
    }
    const grant = this.#issued.get(token);
    const installation = grant?.caller.kind === "installation" && grant.caller.installation;
    const isRevoked = installation && installation.owner.installation !== installation;
    const valid = grant && grant.expiresAt > Date.now() && !isRevoked;
    if (valid && installation && installation.suspendedAt)
      return { caller: grant.caller, refusal: suspension() };
    return {
      caller: grant?.caller ?? anonymous,
      refusal: valid ? undefined : new ApiError(401, "Bad credentials"),
    };
  }

  #jwtProblem(jwt: string): string | undefined {
    const [header = "", payload = "", signature = ""] = jwt.split(".");
    const claims = decodePart(payload, claimsSchema);
    const signed =
      decodePart(header, z.object({ alg: z.literal("RS256") })) &&
      verify(
        "sha256",
        Buffer.from(`${header}.${payload}`),
        this.#publicKey,
        Buffer.from(signature, "base64url"),
      );
    if (!signed || claims?.iss !== String(this.#world.app.id))
      return "A JSON web token could not be decoded";
    const now = Date.now() / 1000;
    if (claims.iat > now)
      return "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued";
    if (claims.exp <= now)
      return "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires";
    return claims.exp > now + JWT_LIFE_SECONDS
      ? "'Expiration time' claim ('exp') is too far in the future"
      : undefined;
  }
}
