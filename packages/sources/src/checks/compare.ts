import { createHash, createHmac, timingSafeEqual } from "node:crypto";

interface Signing {
  readonly keys: readonly (string | Uint8Array)[];
  /** What the sender signs ahead of the body. */
  readonly preamble?: string;
  /** What the sender writes ahead of the digest. */
  readonly prefix?: string;
  readonly encoding?: "hex" | "base64";
}

/** Whether any of the signatures is the HMAC-SHA256 of the body under any of the keys. */
export function isSigned(bytes: Uint8Array, signatures: readonly string[], signing: Signing): boolean {
  const { keys, preamble = "", prefix = "", encoding = "hex" } = signing;
  const given = signatures
    .filter((signature) => signature.startsWith(prefix))
    .map((signature) => signature.slice(prefix.length))
    .map((digest) => (encoding === "hex" ? digest.toLowerCase() : digest));
  const expected = keys
    .filter((key) => key.length > 0)
    .map((key) => createHmac("sha256", key).update(preamble).update(bytes).digest(encoding));
  return given.some((digest) => isAmong(digest, expected));
}

/** In constant time. Hashing first hides the length of a secret too. */
export function isAmong(given: string, secrets: readonly string[]): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return secrets.some((secret) => timingSafeEqual(hash(given), hash(secret)));
}
