import { createPrivateKey } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Credentials } from "./connect-params.js";
import { readJsonFile } from "./read-json-file.js";
import { SECTION } from "./settings.js";

const KEY_FILE = "device.json";
const TOKEN_FILE = "device-auth.json";
const FIX = `Copy it again from the OpenClaw machine, or set ${SECTION}.token.`;

const keyFileSchema = z.object({ privateKeyPem: z.string() });
const ed25519Schema = z.object({ crv: z.literal("Ed25519"), d: z.string() });
const tokenFileSchema = z.object({ tokens: z.object({ operator: z.object({ token: z.string() }) }) });

/** The identity that an older OpenClaw wrote, if both of its files are there. They are only ever read. */
export function readIdentityFiles(folder: string): Credentials | undefined {
  const seed = readJsonFile(join(folder, KEY_FILE), readSeed, FIX);
  const auth = readJsonFile(join(folder, TOKEN_FILE), tokenFileSchema.parse, FIX);
  return seed && auth && { seed, token: auth.tokens.operator.token };
}

export function missingIdentityFile(folder: string): string | undefined {
  return [KEY_FILE, TOKEN_FILE].map((name) => join(folder, name)).find((path) => !existsSync(path));
}

function readSeed(json: unknown): Uint8Array {
  const key = createPrivateKey(keyFileSchema.parse(json).privateKeyPem);
  return Buffer.from(ed25519Schema.parse(key.export({ format: "jwk" })).d, "base64url");
}
