import { z } from "zod";

/** Elsewhere an unknown key is a warning, but this one would leave an agent unguarded. */
export const misplacedPolicy = z
  .custom<undefined>(() => false, "tool_approval has no effect here. Move it to the agent's file.")
  .optional();
