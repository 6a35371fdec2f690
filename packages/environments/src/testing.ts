export { checkEnvironment } from "./testing/check-environment.js";
