import type { Engine } from "@stepgate/engine";
import type { Context } from "hono";
import { sourceOf } from "../intake/sources.js";

/** Whether the route will check a signature or a callback's token, and so needs no other guard. */
export function hasOwnCredential(engine: Engine, { req }: Context): boolean {
  if (req.method !== "POST") return false;
  const { path } = req;
  return path === "/webhook" ? sourceOf(engine, req.raw)?.verifies === true : /^\/callbacks\/[^/]+$/.test(path);
}
