// A 64-bit id would be rounded to another id, which a later step might then act on. As text it keeps every digit.
// Parsers written in JavaScript are several times slower than `JSON.parse`, which shows no digits before Node 22.

const MAY_LOSE_DIGITS = /\d{16}|\d[eE]\+?\d{3}/;
const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;

/** `JSON.parse` for every text that comes from outside. It throws as that does. */
export function parseLossless(text: string): unknown {
  // First as it is, so that an error's position is right, and because only valid JSON splits into tokens this simply.
  const data: unknown = JSON.parse(text);
  if (!MAY_LOSE_DIGITS.test(text)) return data;
  let inString = false;
  const quoted = text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' ? token : keepDigits(token);
  });
  return quoted === text ? data : JSON.parse(quoted);
}

/** `JSON.stringify` for data from a program. A BigInt becomes what `parseLossless` would make of its digits. */
export function stringifyLossless(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch (error) {
    if (error instanceof RangeError) throw error;
    // A replacer makes it several times slower, so only the data that needs one pays for it.
    return JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? fromBigInt(item) : item));
  }
}

export function fromBigInt(value: bigint): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** Whether a text is the digits of a whole number beyond 2^53. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

function keepDigits(token: string): string {
  // An id such as 12e4567 would be infinite, and be stored as null.
  if (isLongInteger(token) || !Number.isFinite(Number(token))) return `"${token}"`;
  // Some exports end every number in ".0". That may be a true float, so it stays one if no digit is lost.
  const whole = /^(-?\d+)\.0+$/.exec(token)?.[1] ?? "";
  return isLongInteger(whole) && String(Number(whole)) !== whole ? `"${whole}"` : token;
}
