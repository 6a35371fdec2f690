import { createHmac } from "node:crypto";
import { z } from "zod";

export const SECRET = "signing-key";
export const SOURCES = { "build-farm": { type: "signed", secret: SECRET, team: "platform" } };
export const SIGNED = "/webhook?source=build-farm";

export function sign(body, secret = SECRET) {
  return { "x-signature": createHmac("sha256", secret).update(body).digest("hex") };
}

/** For the engine's option of that name. */
export const sourceTypes = {
  signed: {
    configSchema: z.object({ secret: z.string() }),
    create: (config) => ({
      verify: (bytes, headers) => headers["x-signature"] === sign(bytes, config.secret)["x-signature"],
      read: ({ body, headers }) => ({
        events: body.ping ? [] : [{ summary: body.title.trim(), labels: body.labels, metadata: { ...body, headers } }],
        omitted: body.omitted,
      }),
    }),
  },
};
