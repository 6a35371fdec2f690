import type { ApprovalChannel, PostedCard } from "../../contract/approval-channel.js";
import { BrokenRule } from "../findings.js";
import { finishWithin, pollUntil } from "../patience.js";
import type { ChannelBench } from "./bench.js";
import { newSample, type Sample, withState } from "./cards.js";

/** Follows one approval from its question, through a vote, to an outcome that is shown after a restart. */
export async function checkCards(bench: ChannelBench): Promise<void> {
  const sample = newSample();
  const posted = await bench.withChannel(async (channel) => {
    const earlier = await bench.post(channel, newSample().card);
    const latest = await bench.post(channel, sample.card);
    if (channel.update && earlier.messageId === latest.messageId && earlier.address === latest.address)
      throw new BrokenRule("post", `post gave two cards the same messageId, "${latest.messageId}".`);
    await bench.findings.under("post", () => expectShown(bench, "post", "post", sample));
    await update(channel, "update", withState(sample, "open", "Has one of two votes"), latest);
    return latest;
  });
  await bench.withChannel((channel) =>
    update(channel, "update by a new instance", withState(sample, "settled", "Approved by ana"), posted),
  );

  async function update(channel: ApprovalChannel, what: string, later: Sample, place: PostedCard): Promise<void> {
    if (!channel.update) return;
    await bench.findings.under("update", async () => {
      for (const call of [what, `A second ${what} with the same card`])
        await bench.deliver("update", call, later.card, async (delivery) =>
          channel.update?.({ ...place }, later.card, delivery),
        );
      await expectShown(bench, "update", what, later, sample.state);
    });
  }
}

async function expectShown(
  bench: ChannelBench,
  rule: "post" | "update",
  what: string,
  { card, question, state }: Sample,
  outdated?: string,
): Promise<void> {
  const { subject, handles, patienceSeconds } = bench;
  if (!subject.shown) return;
  let fault: string | undefined;
  await pollUntil(patienceSeconds, async () => {
    const text = String(
      await finishWithin(patienceSeconds, "samples", "shown()", () => handles.exempt(() => subject.shown?.(card))),
    );
    if (!text.includes(question)) fault = "does not show the question";
    else if (!text.includes(state)) fault = "does not show the card's footer";
    else fault = outdated && text.includes(outdated) ? "still shows the card as it was posted" : undefined;
    return fault === undefined;
  });
  if (fault) throw new BrokenRule(rule, `After ${what}, the service ${fault}.`);
}
