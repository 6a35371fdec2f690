export { type BodyMaker, HttpClient } from "./http-client.js";
export { describeWithPayload, payloadBody, payloadSchema } from "./payload.js";
export { replyToOutput } from "./reply.js";
export { bodyEscape, renderBody } from "./request-body.js";
export { describeRequest, requestOf, requestSchema } from "./request-config.js";
