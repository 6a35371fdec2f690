import { createPrivateKey, type KeyObject } from "node:crypto";

/** A PKCS#8 key in a format that ssh2 reads. Anything else comes back as it is. */
export function fromPkcs8(bytes: Buffer): Buffer | string {
  if (!bytes.includes("-----BEGIN PRIVATE KEY-----")) return bytes;
  try {
    const key = createPrivateKey(bytes);
    if (key.asymmetricKeyType === "ed25519") return asOpenSsh(key);
    return key.export({ format: "pem", type: key.asymmetricKeyType === "ec" ? "sec1" : "pkcs1" });
  } catch {
    return bytes;
  }
}

/** Ed25519 has no older PEM format, and Node does not write OpenSSH's. The layout is in OpenSSH's PROTOCOL.key. */
function asOpenSsh(key: KeyObject): string {
  const { x = "", d = "" } = key.export({ format: "jwk" });
  const [point, seed] = [Buffer.from(x, "base64url"), Buffer.from(d, "base64url")];
  const publicPart = fields("ssh-ed25519", point);
  const secret = Buffer.concat([uint32(0), uint32(0), publicPart, fields(Buffer.concat([seed, point]), "")]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, -secret.length & 7));
  const body = Buffer.concat([
    Buffer.from("openssh-key-v1\0"),
    fields("none", "none", ""),
    uint32(1),
    fields(publicPart, Buffer.concat([secret, padding])),
  ]);
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${body.toString("base64")}\n-----END OPENSSH PRIVATE KEY-----\n`;
}

function fields(...values: (Buffer | string)[]): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(value.length), Buffer.from(value)]));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
