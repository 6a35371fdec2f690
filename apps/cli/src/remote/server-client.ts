import { StepgateError } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { CommandError, messageOf } from "../errors.js";

type Method = "GET" | "POST" | "PUT" | "DELETE";

const CODES: Readonly<Record<number, string>> = {
  400: "bad_request",
  401: "unauthorised",
  403: "forbidden",
  404: "not_found",
  409: "conflict",
  413: "bad_request",
  422: "bad_request",
};

/** The API of a Stepgate server, as the user of `STEPGATE_TOKEN`. A refusal rejects with the server's own words. */
export class ServerClient {
  readonly url: string;
  readonly #token = process.env.STEPGATE_TOKEN?.trim();

  constructor(written: string) {
    const url = URL.canParse(written) ? new URL(written) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
      throw new CommandError(
        "--url (or STEPGATE_URL) is not a server's address. Write it like https://ops.example.com/stepgate, with no password or query.",
      );
    if (/[^\x20-\x7e]/.test(this.#token ?? ""))
      throw new CommandError("STEPGATE_TOKEN has a character that a header cannot carry. Set it to your token alone.");
    this.url = url.href.replace(/\/+$/, "");
  }

  async json<Reply>(method: Method, path: string, body?: object, signal?: AbortSignal): Promise<Reply> {
    const response = await this.#send(method, path, "application/json", body, signal);
    return response.json().catch((cause: unknown) => this.#lost(cause, signal)) as Promise<Reply>;
  }

  /** The data of server-sent events. Leaving the loop, or the signal, disconnects. */
  async *events<Event>(method: Method, path: string, body?: object, signal?: AbortSignal): AsyncGenerator<Event> {
    const response = await this.#send(method, path, "text/event-stream", body, signal);
    const events = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    try {
      for await (const { data } of events ?? []) yield JSON.parse(data);
    } catch (cause) {
      this.#lost(cause, signal);
    }
  }

  async #send(method: Method, path: string, accept: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        Accept: accept,
        ...(body && { "Content-Type": "application/json" }),
        ...(this.#token && { Authorization: `Bearer ${this.#token}` }),
      },
      body: body && JSON.stringify(body),
      // The token is for this address alone.
      redirect: "manual",
      signal,
    }).catch((cause: unknown) => this.#lost(cause, signal));
    if (response.ok && response.headers.get("content-type")?.startsWith(accept)) return response;
    throw await this.#refusal(response);
  }

  async #refusal(response: Response): Promise<StepgateError> {
    const { status } = response;
    const { detail } = Object(await response.json().catch(() => undefined));
    const refusal = (text: string, code = CODES[status] ?? "refused"): StepgateError =>
      new StepgateError(`${this.url}: ${text}`, { code });
    if (status === 401)
      return refusal(
        `${this.#token ? "The server does not know STEPGATE_TOKEN" : "The server needs a token"}. Set STEPGATE_TOKEN to your token from its auth.users.`,
      );
    if (String(detail).startsWith("There is no such route."))
      return refusal(
        "The server has no such route. Check the address's prefix, and that the server is as new as this command.",
        "refused",
      );
    if (typeof detail === "string") return refusal(detail);
    if (isRecord(detail)) return refusal(String(detail.message), String(detail.type));
    // A proxy, which may have passed the request on before it gave up.
    if (status >= 500)
      return refusal(`The answer was HTTP ${status}. Check that the server is running.`, "unreachable");
    const location = response.headers.get("location");
    const what = location ? `redirects to ${location}` : `answered HTTP ${status}, and not as Stepgate does`;
    return refusal(`The server ${what}. Check the address, with any prefix.`, "refused");
  }

  #lost(cause: unknown, signal: AbortSignal | undefined): never {
    signal?.throwIfAborted();
    const inner: unknown = Object(cause).cause ?? cause;
    const why = messageOf(inner) || Object(inner).code;
    const message = /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(Object(inner).code)
      ? `${this.url}: The server does not speak TLS on that port. Write http://, or put TLS in front of the server.`
      : `${this.url}: The connection failed (${why}). Check the address, and that the server is running.`;
    throw new StepgateError(message, { code: "unreachable", cause });
  }
}
