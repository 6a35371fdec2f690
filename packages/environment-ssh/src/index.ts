export { environmentKinds } from "./kind.js";
export type { SshSettings } from "./settings.js";
