import { createHash, timingSafeEqual } from "node:crypto";
import { userInfo } from "node:os";
import type { Settings } from "@stepgate/engine";
import { CommandError, messageOf } from "./errors.js";
import { EXIT } from "./exit-codes.js";

/**
 * The user of `STEPGATE_TOKEN`, or undefined if it is unset. A token that proves nothing is refused, since falling back
 * to the system's user would record the action under another name.
 */
export function tokenUser({ auth }: Settings): Settings["auth"]["users"][number] | undefined {
  const given = process.env.STEPGATE_TOKEN?.trim();
  if (!given) return undefined;
  let unread = "";
  const user = auth.users.find((candidate) => {
    try {
      return candidate.token !== undefined && timingSafeEqual(digest(candidate.token.trim()), digest(given));
    } catch (error) {
      // One person's environment need not hold the variables of the others' tokens.
      unread ||= ` Not every user could be compared: ${messageOf(error)}`;
      return false;
    }
  });
  if (user) return user;
  throw new CommandError(`STEPGATE_TOKEN matches nobody in auth.users. Correct or unset it.${unread}`, EXIT.failed);
}

export function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}
