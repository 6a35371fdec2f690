export { createServer, type Server, type ServerOptions } from "./create-server.js";
export { type Service, type ServiceOptions, startService } from "./service/start-service.js";
export { createTracer } from "./telemetry/tracer.js";
