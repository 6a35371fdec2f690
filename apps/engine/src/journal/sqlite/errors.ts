import { isStepgateError, StepgateError } from "@stepgate/core";

export function isLocked(error: unknown): boolean {
  return /database (table )?is locked/.test(String((error as Error).message));
}

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/is locked/, "Another program holds a write lock on it. Close that program or end its transaction."],
  [/is full|I\/O error|ENOSPC/, "Free some space on its disk, and check the disk's health."],
  [/not a database|malformed/, "Point database.url at a Stepgate database, or at a new file."],
  [
    /readonly|unable to open|EACCES|EROFS|ENOTDIR|EEXIST/,
    "Check that this user can write the file and its folder, or change database.url.",
  ],
];

export function databaseError(error: unknown, path: string, fix?: string): StepgateError {
  if (isStepgateError(error)) return error;
  const { message } = error as Error;
  const advice = fix ?? ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? "";
  return new StepgateError(`The database ${path} cannot be used: ${message}. ${advice}`.trim(), {
    code: "database",
    cause: error,
  });
}
