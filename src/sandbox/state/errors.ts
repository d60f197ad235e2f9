/** A refusal as GitHub words it. REST answers with the status; GraphQL turns it into an error type. */
export class ApiError extends Error {
  readonly status: number;
  readonly errors: object[] | undefined;

  constructor(status: number, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export const NOT_IMPLEMENTED = 501;

export function notImplemented(what: string): ApiError {
  const message = `The sandbox does not implement ${what}`;
  // Callers may swallow errors, and a gap in the sandbox must never pass for GitHub's answer.
  process.stderr.write(`${message}\n`);
  return new ApiError(NOT_IMPLEMENTED, message);
}

export function invalid(
  resource: string,
  field: string,
  message: string,
  code = "custom",
): ApiError {
  return new ApiError(422, "Validation Failed", [{ resource, field, code, message }]);
}

export function found<T>(value: T | undefined | null, message = "Not Found"): T {
  if (value == null) throw new ApiError(404, message);
  return value;
}

/** GitHub counts characters, not UTF-16 units. */
export function limitLength(
  resource: string,
  field: string,
  text: string | null | undefined,
  maximum: number,
): void {
  if (text && text.length > maximum && Array.from(text).length > maximum) {
    throw invalid(resource, field, `${field} is too long (maximum is ${maximum} characters)`);
  }
}
