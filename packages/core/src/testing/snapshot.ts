import { inspect } from "node:util";

/** Text that differs if the value does. A schema may give values that cannot be cloned. */
export function snapshot(value: unknown): string {
  return inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });
}
