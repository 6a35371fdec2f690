import { createHash } from "node:crypto";

/** One way to sign in: an Ed25519 seed, with a device token or OpenClaw's shared token. */
export interface Credentials {
  readonly seed: Uint8Array;
  readonly token: string;
  /** Shown by `openclaw devices list`. */
  readonly displayName?: string;
}

const ROLE = "operator";
// Both are from closed lists, which have no place for another product's name.
const CLIENT = { id: "cli", mode: "cli", version: "1" } as const;

/** The signed answer to a challenge. It suits both protocol 3 and protocol 4. */
export async function connectParams(
  { seed, token, displayName }: Credentials,
  scopes: readonly string[],
  challenge: { readonly nonce: string; readonly ts: number },
  platform: string = process.platform,
): Promise<object> {
  const { getPublicKeyAsync, signAsync } = await import("@noble/ed25519");
  const publicKey = Buffer.from(await getPublicKeyAsync(seed));
  const id = createHash("sha256").update(publicKey).digest("hex");
  // The server's own time is signed, so that a wrong clock here does no harm.
  const { nonce, ts: signedAt } = challenge;
  const deviceFamily = "";
  const signed = [
    "v3",
    id,
    CLIENT.id,
    CLIENT.mode,
    ROLE,
    scopes.join(),
    signedAt,
    token,
    nonce,
    platform,
    deviceFamily,
  ];
  const signature = Buffer.from(await signAsync(Buffer.from(signed.join("|")), seed));
  return {
    minProtocol: 3,
    maxProtocol: 4,
    client: { ...CLIENT, platform, displayName },
    role: ROLE,
    scopes,
    caps: ["tool-events"],
    auth: { token },
    device: {
      id,
      publicKey: publicKey.toString("base64url"),
      signature: signature.toString("base64url"),
      signedAt,
      nonce,
    },
  };
}
