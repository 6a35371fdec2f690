import { createHmac, timingSafeEqual } from "node:crypto";
import type { SourceHeaders, SourceReading, SourceRequest, SourceType } from "@stepgate/core";
import { z } from "zod";

const configSchema = z.object({
  secret: z.string().min(1).describe("The key that the sender signs with."),
});

type Config = z.output<typeof configSchema>;

const bodySchema = z.object({
  id: z.string().min(1),
  incident: z.string().min(1),
  state: z.enum(["open", "resolved"]),
  title: z.string(),
  service: z.string(),
});

/** The header `X-Signature` must be `sha256=` and the HMAC of the body, in hex. */
function isSigned(bytes: Uint8Array, headers: SourceHeaders, secret: string): boolean {
  const given = Buffer.from(headers["x-signature"] ?? "");
  const expected = Buffer.from(`sha256=${createHmac("sha256", secret).update(bytes).digest("hex")}`);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

function read({ body }: SourceRequest): SourceReading {
  const { data, error } = bodySchema.safeParse(body);
  if (!data) throw new Error(z.prettifyError(error));
  return {
    // From the body, since a header that is not signed could be changed to pass a replay off as new.
    deliveryId: data.id,
    events: [
      {
        summary: data.title,
        labels: { service: data.service },
        fingerprint: data.incident,
        resolved: data.state === "resolved",
      },
    ],
  };
}

const source: SourceType<Config> = {
  configSchema,
  // Only `verify` reads the secret, so `stepgate run` and `stepgate test` work without it.
  create: (config) => ({ verify: (bytes, headers) => isSigned(bytes, headers, config.secret), read }),
};

export const sources = { "__NAME__": source };
