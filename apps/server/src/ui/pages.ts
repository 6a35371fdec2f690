import { Hono } from "hono";
import type { ServerContext } from "../seam.js";

/** The routes below `/ui`. */
export function createPages(_context: ServerContext): Hono {
  return new Hono();
}
