// For packages that make their own kind of request, and need only the way out.
export { openConnections } from "./connections.js";
export { networkError } from "./network-error.js";
export { readProxies } from "./proxies.js";
