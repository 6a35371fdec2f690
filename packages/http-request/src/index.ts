export { type BodyMaker, HttpClient } from "./http-client.js";
export { describeWithPayload, payloadBody, payloadSchema } from "./payload.js";
export { type HttpReply, replyToOutput } from "./reply.js";
export { type RequestBody, renderBody } from "./request-body.js";
export { describeRequest, type RequestConfig, requestSchema } from "./request-config.js";
