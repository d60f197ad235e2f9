import { GitHubError } from "../github/errors.ts";

export type Verdict =
  | { status: "ok"; detail: string }
  | { status: "warn" | "fail" | "unknown"; detail: string; fix: string };

export type Finding = { check: string } & Verdict;

export const ok = (detail: string): Verdict => ({ status: "ok", detail });
export const warn = (detail: string, fix: string): Verdict => ({ status: "warn", detail, fix });
export const fail = (detail: string, fix: string): Verdict => ({ status: "fail", detail, fix });
export const unknown = (detail: string, fix: string): Verdict => ({
  status: "unknown",
  detail,
  fix,
});

export function reasonOf(error: unknown): string {
  return error instanceof GitHubError ? error.summary : (error as Error).message;
}

/** A check that cannot read what it needs has not passed, and does not stop the others. */
export async function examine(
  check: string,
  whereToLook: string,
  look: () => Promise<Verdict | Verdict[]>,
): Promise<Finding[]> {
  const verdicts = await look().catch((error: unknown) =>
    unknown(reasonOf(error), `Look at ${whereToLook}.`),
  );
  return [verdicts].flat().map((verdict) => ({ check, ...verdict }));
}
