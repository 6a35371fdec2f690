/** What a step returns. */
export interface LLMOutput {
  /** From 0 to 1. The gate compares it with the step's threshold. */
  confidence: number;
  summary: string;
  /** Text for later steps. Default `""`. */
  next_step_context?: string;
  /** `false` ends the run as `stopped`, once the gate has passed. */
  proceed?: boolean;
  proceed_reason?: string;
  reasoning?: unknown;
  /** Long texts by name. */
  artifacts?: Record<string, string>;
  /** Kept in the record for people. No template can read it. */
  raw_response?: unknown;
  /** All other data. Templates read it as `steps.<step>.<field>`, and it never steers a run. */
  fields?: Record<string, unknown>;
}
