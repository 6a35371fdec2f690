import { openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { postgres } from "@stepgate/test-support/harness/postgres";
import { expect, onTestFinished } from "vitest";

export const createDatabase = async () => (await postgres()).createDatabase();
export const eventually = (read) => expect.poll(read, { timeout: 40_000, interval: 20 });

export async function open(url, sharesWork = false) {
  const backend = await openBackend({ url, sharesWork, logger: SILENT_LOGGER });
  onTestFinished(() => backend.dispatcher.close().then(() => backend.journal.close()));
  return backend;
}

/** Starts delivering. Each job stays active until its `finish` is called, or the test ends. */
export function work({ dispatcher }, slots) {
  const delivered = [];
  let isOver = false;
  dispatcher.work(
    (delivery) => new Promise((finish) => (isOver ? finish() : delivered.push({ ...delivery, finish }))),
    slots,
  );
  onTestFinished(() => {
    isOver = true;
    for (const { finish } of delivered) finish();
  });
  return { delivered, ids: () => delivered.map(({ runId }) => runId) };
}
