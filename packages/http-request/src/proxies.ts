import { StepgateError } from "@stepgate/core";
import { parseHttpUrl } from "./request-url.js";

/** As undici's `EnvHttpProxyAgent` takes them. One that is not set is empty. */
export interface Proxies {
  readonly httpProxy: string;
  readonly httpsProxy: string;
}

/** Undefined if the process has no proxy. undici's own reading fails on `host:port`, which other programs accept. */
export function readProxies(): Proxies | undefined {
  const [httpProxy, httpsProxy] = [readProxy("http_proxy"), readProxy("https_proxy")];
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy } : undefined;
}

function readProxy(lowerName: string): string {
  const name = process.env[lowerName] ? lowerName : lowerName.toUpperCase();
  const value = process.env[name]?.trim();
  if (!value) return "";
  const address = value.includes("://") ? value : `http://${value}`;
  if (parseHttpUrl(address.replace(/^socks5?:/, "http:"))) return address;
  throw new StepgateError(`${name} is not the address of a proxy. Set it like http://proxy.example.com:3128.`, {
    code: "bad_proxy",
  });
}
