import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { StepgateError } from "@stepgate/core";
import type { Settings } from "@stepgate/engine";
import { isLoopback } from "../access/open-server-guard.js";
import { Tokens } from "../access/tokens.js";

/** Longer than a load balancer's usual minute, so that it is never we who close a connection that it is about to use. */
const KEEP_ALIVE_MS = 65_000;

const FIXES: Readonly<Record<string, string>> = {
  EADDRINUSE: "it is in use. Stop the other program, or choose another port with --port or server.port.",
  EACCES: "that is not permitted. Choose a port above 1023.",
  EADDRNOTAVAIL: "this machine has no such address. Check server.host.",
  ENOTFOUND: "there is no such host. Check server.host.",
};

/** Opens the port, unless the config would leave it unguarded. */
export async function listen({ server, auth }: Settings, port: number): Promise<Server> {
  const { host, allow_unauthenticated } = server;
  if (!new Tokens(auth).hasUsers && !isLoopback(host) && !allow_unauthenticated) {
    throw new StepgateError(
      `server.host is ${host}, which other machines can reach, and no user has a token. Add auth.users, or listen on 127.0.0.1. Behind a proxy that signs people in, set server.allow_unauthenticated.`,
      { code: "bad_config" },
    );
  }
  const listener = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(listener.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot listen on ${host}:${port}: ${FIXES[cause.code ?? ""] ?? cause.message}`;
    throw new StepgateError(message, { code: "listen_failed", cause });
  });
  return listener;
}
