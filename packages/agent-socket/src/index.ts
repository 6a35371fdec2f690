export { type AgentStep, agentStepSchema, describeAgentStep, renderSessionKey, secondsAllowed } from "./agent-step.js";
export { agentError, healthOf, splitModel } from "./explain.js";
export { type Frame, lenient, type ResponseFrame } from "./frames.js";
export { OpenCalls } from "./open-calls.js";
export { answerTexts, replyPartSchema } from "./reply-parts.js";
export { RpcSocket } from "./rpc-socket.js";
export { type Peer, showUrl, socketSettingsSchema, urlSchema } from "./settings.js";
