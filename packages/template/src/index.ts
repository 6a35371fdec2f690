export { closestName } from "./closest-name.js";
export { compile, compileCondition, render } from "./compile.js";
export { type EnvLookup, expandEnv } from "./env.js";
export { isTemplateError, TemplateError, type TemplateErrorCode } from "./errors.js";
export { parseLiteral } from "./parse-literal.js";
export { compileRegex, type Regex } from "./regex.js";
export { STARTED } from "./started.js";
export type {
  Condition,
  EscapeMode,
  MissingValue,
  Reference,
  RenderOptions,
  Template,
  TemplateLimits,
  Variables,
} from "./types.js";
