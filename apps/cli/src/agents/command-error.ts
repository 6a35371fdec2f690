import { CommandError, codeOf, messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";

const USAGE_CODE = /^(bad_|unknown_|unavailable_|not_configured$|not_found$|env_unset$)/;

/** Gives an executor's error its exit code. */
export function asCommandError(error: unknown, mask: (text: string) => string = String): CommandError {
  const isUsage = error instanceof CommandError || USAGE_CODE.test(codeOf(error));
  return new CommandError(mask(messageOf(error)), isUsage ? EXIT.usage : EXIT.failed);
}
