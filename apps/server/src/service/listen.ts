import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { StepgateError } from "@stepgate/core";
import { SILENT_LOGGER } from "@stepgate/core/host";
import type { Settings } from "@stepgate/engine";
import { isLoopback } from "../access/open-server-guard.js";
import type { AccessRules } from "../access/rules.js";
import { errorResponse, HttpError } from "../api/http-error.js";
import type { Server } from "../create-server.js";

/** Longer than a load balancer's usual minute, so that it is never we who close a connection that it is about to use. */
const KEEP_ALIVE_MS = 65_000;
/** How long a reply that is under way may take once the engine has closed. */
const LAST_REPLIES_MS = 2_000;

export interface Listener {
  readonly url: string;
  /** Until it is replaced, it says that the server is starting. */
  answer: Server["fetch"];
  /** Takes no more connections, and ends the open ones once `work` has settled. */
  closeAfter(work: Promise<unknown>): Promise<void>;
}

/** Opens the port, unless the config would leave it unguarded. `portName` is how a user chooses another. */
export async function listen(
  { server }: Settings,
  rules: AccessRules,
  port: number,
  portName: string,
): Promise<Listener> {
  const { host, allow_unauthenticated } = server;
  if (!rules.hasUsers && !isLoopback(host) && !allow_unauthenticated) {
    throw new StepgateError(
      `server.host is ${host}, which other machines can reach, and no user has a token. Add auth.users or auth.oidc, or listen on 127.0.0.1. Behind a proxy that signs people in, set auth.proxy, or server.allow_unauthenticated to make them all admins.`,
      { code: "bad_config" },
    );
  }
  const http = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener((request, bindings) => listener.answer(request, bindings), { overrideGlobalObjects: false }),
  );
  await once(http.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    const fixes: Record<string, string> = {
      EADDRINUSE: `it is in use. Stop the other program, or choose another port with ${portName}.`,
      EACCES: "that is not permitted. Choose a port above 1023.",
      EADDRNOTAVAIL: "this machine has no such address. Check server.host.",
      ENOTFOUND: "there is no such host. Check server.host.",
    };
    const message = `Cannot listen on ${host}:${port}: ${fixes[cause.code ?? ""] ?? cause.message}`;
    throw new StepgateError(message, { code: "listen_failed", cause });
  });

  const { address, family, port: chosen } = http.address() as AddressInfo;
  const listener: Listener = {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${chosen}`,
    answer: async () =>
      errorResponse(new HttpError(503, "The server is starting. Try again shortly."), SILENT_LOGGER, String),
    async closeAfter(work) {
      const closed = once(http.close(), "close");
      await Promise.allSettled([work]);
      http.closeIdleConnections();
      await Promise.race([closed, sleep(LAST_REPLIES_MS, undefined, { ref: false })]);
      http.closeAllConnections();
    },
  };
  return listener;
}
