import { StepgateError } from "@stepgate/core";

export interface Service {
  readonly url: string;
  readonly token: string;
}

const REQUEST_MS = 10_000;

/** Gives the reply's JSON. Deleting what is already gone is a success. */
export async function call(service: Service, method: string, path: string, body?: object): Promise<unknown> {
  const response = await fetch(service.url.replace(/\/$/, "") + path, {
    method,
    headers: { authorization: `Bearer ${service.token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(REQUEST_MS),
  });
  const [{ status }, text] = [response, await response.text()];
  if (method === "DELETE" && status === 404) return undefined;
  if (response.ok) return text ? JSON.parse(text) : undefined;
  throw new StepgateError(`The __NAME__ service gave ${status} for ${method} ${path}. Check its url and token.`, {
    code: "service",
    kind: status === 429 || status >= 500 ? "retryable" : "permanent",
  });
}
