import type { Schema } from "./model.ts";

const UUID = /^[\da-f-]{32,36}$/i;
const DIGITS = /\d/;

/**
 * The string formats that the API server checks, without their hyphens. The sample is known to be
 * valid, and whatever does not match the outline is known not to be.
 */
const STRING_FORMATS = new Map<string, [sample: string, outline: RegExp]>([
  ["bsonobjectid", ["507f1f77bcf86cd799439011", /^[\da-f]{24}$/i]],
  ["uri", ["https://example.com/", /[:/*]/]],
  ["email", ["user@example.com", /@/]],
  ["hostname", ["example.com", /^[^ !]+$/]],
  ["ipv4", ["192.0.2.1", /\d\.\d/]],
  ["ipv6", ["2001:db8::1", /:/]],
  ["cidr", ["192.0.2.0/24", /\/\d/]],
  ["mac", ["00:00:5e:00:53:01", /^[\da-f:.-]{12,}$/i]],
  ["uuid", ["123e4567-e89b-42d3-a456-426614174000", UUID]],
  ["uuid3", ["123e4567-e89b-32d3-a456-426614174000", UUID]],
  ["uuid4", ["123e4567-e89b-42d3-a456-426614174000", UUID]],
  ["uuid5", ["123e4567-e89b-52d3-a456-426614174000", UUID]],
  ["isbn", ["0321751043", DIGITS]],
  ["isbn10", ["0321751043", DIGITS]],
  ["isbn13", ["9780321751041", DIGITS]],
  ["creditcard", ["4111111111111111", DIGITS]],
  ["ssn", ["000-00-0000", DIGITS]],
  ["hexcolor", ["#ffffff", /^#?[\da-f]+$/i]],
  ["rgbcolor", ["rgb(0,0,0)", /rgb/]],
  ["byte", ["ZXhhbXBsZQ==", /^[\w+/=\r\n-]*$/]],
  ["date", ["2025-01-01", /^\d{4}-/]],
  ["duration", ["1s", DIGITS]],
  ["datetime", ["2025-01-01T00:00:00Z", /^\d{4}-.*t/is]],
  // Not every server checks these two, so no value is known to be refused.
  ["k8sshortname", ["example", /^/]],
  ["k8slongname", ["example", /^/]],
]);

/** The schema's format, if it limits the values. */
export function checkedFormat({ format }: Schema): string | undefined {
  if (!format) return undefined;
  const name = format.replaceAll("-", "");
  return STRING_FORMATS.has(name) || name === "int32" || name === "float" ? name : undefined;
}

export function formatSample(schema: Schema): string | undefined {
  return STRING_FORMATS.get(checkedFormat(schema) ?? "")?.[0];
}

/** Undefined when it is not certain. Servers differ on whether they check the number formats. */
export function hasFormat(schema: Schema, value: string | number): boolean | undefined {
  const name = checkedFormat(schema) ?? "";
  if (typeof value === "number") return name === "" || Math.abs(value) < 2 ** 31 || undefined;
  const [sample, outline] = STRING_FORMATS.get(name) ?? [];
  if (!outline || value === sample) return true;
  return outline.test(value) || value === "" ? undefined : false;
}
