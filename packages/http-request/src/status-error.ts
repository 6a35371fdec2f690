import { STATUS_CODES } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import { StepgateError } from "@stepgate/core";
import { headerOf, type RawReply } from "./exchange.js";
import { type HttpReply, toRawResponse } from "./reply.js";

const LONGEST_QUOTE = 200;
const SHORTEST_SECRET = 4;

const ADVICE: Readonly<Record<number, string>> = {
  401: "Check the credentials in headers.",
  403: "Check the credentials in headers, and what they may do.",
  404: "Check the url.",
  405: "Check the method.",
  407: "Put the proxy's user and password in HTTP_PROXY or HTTPS_PROXY.",
  413: "Send a smaller body.",
  415: "Check the content_type.",
};

/** The error for a reply that is not 2xx. */
export function statusError(reply: HttpReply, raw: RawReply, url: URL): StepgateError {
  const { target, status } = reply;
  const isRetryable = status >= 500 || status === 408 || status === 429;
  const advice = isRetryable
    ? "It may work later."
    : (ADVICE[status] ?? (status < 400 ? redirectAdvice(raw, url) : "Check the request against the service's docs."));
  const name = STATUS_CODES[status] ? ` ${STATUS_CODES[status]}` : "";
  return new StepgateError(`${target} answered ${status}${name}${quote(reply.text, url)}. ${advice}`, {
    code: "http_status",
    kind: isRetryable ? "retryable" : "permanent",
    retryAfterSeconds: isRetryable ? readRetryAfter(raw) : undefined,
    rawResponse: toRawResponse(reply),
  });
}

function redirectAdvice(raw: RawReply, url: URL): string {
  const location = headerOf(raw, "location");
  const origin = location === "" ? undefined : URL.parse(location, url.href)?.origin;
  return `Redirects are not followed. Set url to the final address${origin ? `, which is on ${origin}` : ""}.`;
}

/** A short reply often says just what is wrong. It is left out if it repeats any of the address, which may be secret. */
function quote(text: string, url: URL): string {
  if (text.length > LONGEST_QUOTE) return "";
  const line = text.replace(/\s*\p{Cc}+\s*/gu, " ").trim();
  if (line === "" || line.startsWith("<")) return "";
  const parts = `${url.pathname}${url.search}`.split(/[/?&=]/).filter((part) => part.length >= SHORTEST_SECRET);
  const whole = [url.pathname, url.search, url.username, url.password].filter((part) => part.length > 1);
  const plain = percentDecode(line).toLowerCase();
  return [...parts, ...whole].some((part) => plain.includes(percentDecode(part).toLowerCase())) ? "" : `: ${line}`;
}

function readRetryAfter(raw: RawReply): number | undefined {
  const value = headerOf(raw, "retry-after").trim();
  if (/^\d{1,10}(\.\d+)?$/.test(value)) return Number(value);
  const until = readDate(value);
  // The server's own clock is the one that the date was meant by.
  const now = readDate(headerOf(raw, "date")) ?? Date.now();
  return until === undefined ? undefined : Math.max(0, (until - now) / 1000);
}

function readDate(text: string): number | undefined {
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(text)) return undefined;
  // The oldest of HTTP's three formats names no zone.
  const time = Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text);
  return Number.isNaN(time) ? undefined : time;
}
