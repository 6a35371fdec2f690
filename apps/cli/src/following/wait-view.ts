import { takesDecision } from "@stepgate/core/host";
import type { Pause } from "@stepgate/engine";
import type { Command } from "commander";
import type { Asker } from "../approvals/asker.js";
import type { Client, OpenWait } from "../client/client.js";
import { stderr } from "../output/streams.js";
import { pauseLines } from "../pauses/describe.js";
import { findHolds } from "../pauses/holds.js";
import { isOtherWait, otherWaitLines } from "./describe-wait.js";

/** Shows each thing that a run waits for once, and hands its approvals to the asker. */
export class WaitView {
  readonly #shown = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly command: Command,
    private readonly asker: Asker,
  ) {}

  async update(runId: string): Promise<{ waits: OpenWait[]; holds: Pause[] }> {
    const waits = await this.client.listWaits(runId);
    for (const other of waits)
      if (isOtherWait(other) && this.#isNew(other.id))
        stderr.lines(otherWaitLines(other, this.client.engine?.settings.server));
    const holds = await findHolds(this.client, runId);
    for (const pause of holds)
      if (this.#isNew(JSON.stringify(pause))) stderr.lines(pauseLines(this.command, pause, "Held. "));
    this.asker.update(waits.filter(takesDecision));
    return { waits, holds };
  }

  #isNew(key: string): boolean {
    return !this.#shown.has(key) && Boolean(this.#shown.add(key));
  }
}
