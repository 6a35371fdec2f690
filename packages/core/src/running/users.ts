import { z } from "zod";
import type { User } from "../contract/host.js";

const oldId = z.string().optional().describe("The same as that channel's key under ids");

/** An entry of `auth.users`. */
export const userSchema = z.object({
  name: z.string().min(1),
  token: z.string().optional(),
  role: z.enum(["viewer", "approver", "admin"]).default("viewer"),
  ids: z
    .record(z.string(), z.string().min(1))
    .optional()
    .describe("Who this is in each approval channel, by the channel's name"),
  telegram_id: oldId,
  slack_id: oldId,
});

/** Without the token, and with each id under both of its keys. It throws if an id's variable is unset. */
export function toUser({
  name,
  role,
  ids: written,
  telegram_id,
  slack_id,
}: Omit<z.output<typeof userSchema>, "token">): User {
  const ids = { ...(telegram_id && { telegram: telegram_id }), ...(slack_id && { slack: slack_id }), ...written };
  return { name, role, ids, telegram_id: ids.telegram, slack_id: ids.slack };
}
