import type { Wait } from "@stepgate/core";
import type { Masker } from "../masking/masker.js";
import { unpack } from "../masking/masks.js";
import type { WaitRow } from "./rows.js";

/** A wait as people and the API see it. */
export function toWait({
  origin: _origin,
  announced: _announced,
  is_self_settled: _isSelfSettled,
  wants: _wants,
  topic: _topic,
  ...wait
}: WaitRow): Wait {
  const [data, receipt, value] = [unpack(wait.data).value, unpack(wait.receipt).value, unpack(wait.value).value];
  return structuredClone({ ...wait, data, receipt, value });
}

/** A wait as its executor sees it, with what it stored itself restored. The answer stays masked, as it may be shown. */
export function toOwnWait(row: WaitRow, masker: Masker): Wait {
  const wait = toWait(row);
  const data = masker.restore(wait.data, unpack(row.data).masks);
  return { ...wait, data, receipt: masker.restore(wait.receipt, unpack(row.receipt).masks) };
}
