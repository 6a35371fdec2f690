export { decodeText } from "./decode-text.js";
export { DEFAULT_YAML_LIMITS, parseYaml, type YamlLimits } from "./parse-yaml.js";
export { formatProblem, listYamlFiles, readYamlFile } from "./read-yaml.js";
export { type TextPosition, YamlSource } from "./yaml-source.js";
