export { readAgentReply } from "./read-agent-reply.js";
