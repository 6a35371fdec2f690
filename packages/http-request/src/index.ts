export { type BodyMaker, HttpClient } from "./http-client.js";
export { describeWithPayload, payloadBody, payloadSchema } from "./payload.js";
export { replyToOutput } from "./reply.js";
export { renderBody } from "./request-body.js";
export { describeRequest, requestSchema } from "./request-config.js";
