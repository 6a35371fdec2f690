import type { JsonObject, JsonValue } from "@stepgate/core";
import { parseJson } from "@stepgate/json-fields";
import type { HttpReply } from "./reply.js";

/** These hold credentials that nothing could mask, because they came from no `${NAME}`. */
const WITHHELD_HEADER = /^(set-)?cookie2?$|authorization$/;

/** What templates read as `response`. `json` is missing if the reply is not JSON. */
export function responseOf({ status, headers, text }: HttpReply): JsonObject {
  const shown = Object.entries(headers)
    .filter(([name]) => !WITHHELD_HEADER.test(name))
    .map(([name, value = ""]) => [name, [value].flat().join(", ")]);
  const response = { status_code: status, headers: Object.fromEntries(shown), text };
  const json = parseJson(text) as JsonValue | undefined;
  return json === undefined ? response : { ...response, json };
}

/** What an `expect` reads as `response`. Its `body` is a JSON object or array as data, and any other reply as text. */
export function responseToJudge(reply: HttpReply): JsonObject {
  const response = responseOf(reply);
  return { ...response, body: typeof response.json === "object" && response.json ? response.json : reply.text };
}
