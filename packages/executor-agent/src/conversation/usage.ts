import type { Usage } from "../models/call-model.js";

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0 };

export function addUsage(total: Usage, more: Usage): Usage {
  return {
    input_tokens: total.input_tokens + more.input_tokens,
    output_tokens: total.output_tokens + more.output_tokens,
  };
}
