import { openConnections, readProxies } from "@stepgate/http-request/network";
import type { Dispatcher, RequestInit } from "undici";

/** Kept for the life of the process, which idle sockets do not prolong. */
let shared: { readonly proxies: string; readonly dispatcher: Promise<Dispatcher> } | undefined;

/**
 * Goes through the process's proxy, and waits for as long as the caller's signal allows. It follows no redirect, which
 * would carry the key and the conversation to an address that nobody configured.
 */
export const fetchDirectly: typeof fetch = async (url, init) => {
  const [undici, dispatcher] = await Promise.all([import("undici"), connect()]);
  // Node's own fetch has another version of undici inside, whose dispatchers differ.
  const options = { ...(init as RequestInit), redirect: "manual", dispatcher } as const;
  return (await undici.fetch(url as string | URL, options)) as Response;
};

async function connect(): Promise<Dispatcher> {
  const proxies = JSON.stringify(readProxies() ?? {});
  if (shared?.proxies !== proxies) shared = { proxies, dispatcher: openPatiently() };
  return shared.dispatcher;
}

/** undici gives up after 300 s of silence, and a local model can need longer to read a prompt. */
async function openPatiently(): Promise<Dispatcher> {
  const { dispatcher } = await openConnections();
  return dispatcher.compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
}
