import type { EventSource, SourceHeaders, SourceType } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { z } from "zod";
import { isSigned } from "./checks/compare.js";
import { headerOf, requireHeader, requireRecent, unverified } from "./checks/headers.js";
import { oneOrMore, secretsIn, toleranceKey } from "./checks/keys.js";
import { compileMapping } from "./mapping/map-events.js";
import { checkMapping, mappingKeys } from "./mapping/schema.js";
import { badEvent } from "./payload.js";

const secret = z.string().refine(
  // A variable that is unset is still its `${NAME}` here, and throws when `verify` reads it.
  (text) => text.includes("${") || toKey(text).length > 0,
  "This is not a signing secret. Copy the sender's, which is whsec_ and then base64. A whpk_ key is not supported.",
);

const configSchema = z
  .strictObject({ secret: oneOrMore(secret), tolerance_seconds: toleranceKey, ...mappingKeys })
  .superRefine(checkMapping);

type Config = z.output<typeof configSchema>;

export const standardWebhooks: SourceType<Config> = {
  configSchema,
  create(config): EventSource {
    const { each, severity, labels, fingerprint, idempotency_key, resolved_when, summary = "{{ body.type }}" } = config;
    const read = compileMapping({
      each,
      summary,
      severity,
      labels: { event: "{{ body.type }}", ...labels },
      fingerprint,
      idempotency_key,
      resolved_when,
    });
    return {
      verify: (bytes, headers) => verify(config, bytes, headers),
      read(request) {
        if (each === undefined && !isRecord(request.body))
          throw badEvent('The body is not a JSON object. If the sender sends a list, give the source an "each".');
        // A retry has the same id, and a new timestamp.
        return { ...read(request), deliveryId: headerOf(request.headers, "webhook-id") };
      },
    };
  },
};

function verify(config: Config, bytes: Uint8Array, headers: SourceHeaders): boolean {
  const header = (name: string): string =>
    requireHeader(headers, name, "Check that the sender uses Standard Webhooks.");
  const [signatures, id, timestamp] = [header("webhook-signature"), header("webhook-id"), header("webhook-timestamp")];
  // Dots separate the signed parts, so such an id could pass off the tail of a signed body as a whole one.
  if (/\.\d+\./.test(`${id}.`))
    throw unverified("Its webhook-id has a number after a dot, which could be a timestamp.");
  const keys = secretsIn(config.secret).map(toKey);
  return (
    isSigned(bytes, signatures.split(" "), {
      keys,
      preamble: `${id}.${timestamp}.`,
      prefix: "v1,",
      encoding: "base64",
    }) && requireRecent(timestamp, "webhook-timestamp", config.tolerance_seconds)
  );
}

/** Empty if it is not a secret. A public key must not pass for one, since anyone could sign with it. */
function toKey(text: string): Uint8Array {
  const base64 = text.trim().replace(/^whsec_/, "");
  return Buffer.from(/^(?!wh[ps]k_)[\w+/-]+={0,2}$/.test(base64) ? base64 : "", "base64");
}
