import type { Actor } from "../../api/audit.js";
import { plainText } from "../../journal/columns.js";
import type { Author } from "../../journal/rows.js";
import type { Services } from "./services.js";

const MAX_NAME_LENGTH = 320;

/** Prefixes keep one kind of actor from passing as another. `otherwise` is for no person at all. */
export function authorOf(
  { variables: { secrets } }: Pick<Services, "variables">,
  { user, guest, via = "code" }: Actor = {},
  otherwise?: string,
): Author {
  const isConfusable =
    user != null && (/^(user|guest|team|source):/.test(user) || (user === "schedule" && via !== user));
  const name =
    (isConfusable ? `user:${user}` : user) ?? (guest == null ? otherwise : `guest:${secrets.maskText(String(guest))}`);
  const actor = name == null ? null : plainText(String(name).slice(0, MAX_NAME_LENGTH));
  return { actor, via: secrets.maskText(String(via)) };
}
