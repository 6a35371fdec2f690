import type { ApprovalChannel, ApprovalClick, PostedCard } from "../../contract/approval-channel.js";
import { showValue } from "../../running/plain-data.js";
import { BrokenRule, messageOf } from "../findings.js";
import { pollUntil } from "../patience.js";
import type { ChannelBench } from "./bench.js";
import { newSample, OPTION_BUTTON } from "./cards.js";
import { Listening } from "./listening.js";

/** A click that a person has made in the fake service. */
interface Made extends Pick<ApprovalClick, "token" | "button" | "senderId"> {
  readonly posted: PostedCard;
  /** Set once the subject's `click` has rejected. */
  failure?: string;
}

/** One instance posts and another listens, as two processes do. */
export async function checkClicks(
  bench: ChannelBench,
  poster: ApprovalChannel,
  channel: ApprovalChannel,
): Promise<void> {
  const { findings, patienceSeconds: seconds } = bench;
  const listening = new Listening(channel);
  const made: Made[] = [];
  const click = async (button: string): Promise<Made> => {
    // Digits, since some services have numbers for ids.
    const next = await makeClick(bench, poster, button, String(1001 + made.length));
    const isNew = (heard: ApprovalClick): boolean => !made.some((earlier) => isSame(earlier, heard));
    const isOver = (): boolean => listening.ending !== undefined || next.failure !== undefined;
    await pollUntil(seconds, () => listening.clicks.some(isNew) || isOver());
    const heard = listening.clicks.filter(isNew);
    made.push(next);
    for (const each of heard) compare(each, next, channel);
    if (heard.length > 0) return next;
    if (listening.ending) throw new BrokenRule("listen", `listen ${listening.ending}`);
    if (next.failure) throw new BrokenRule("samples", `click failed: ${next.failure}`);
    throw new BrokenRule("click", `A click on "${button}" had not reached onClick after ${seconds} s.`);
  };

  await findings.under("click", async () => {
    await click("reject");
    await click("approve");
    await click(OPTION_BUTTON);
    const { complaints } = listening;
    listening.failsNext = true;
    const unstored = await click("reject");
    const isNoticed = (): boolean =>
      listening.ending?.startsWith("failed") === true ||
      listening.complaints > complaints ||
      unstored.failure !== undefined ||
      listening.clicks.filter((heard) => isSame(unstored, heard)).length > 1;
    if (!(await pollUntil(seconds, isNoticed)))
      findings.add("lost", "After onClick rejected, the click did not come again, and nobody was told.");
    const stray = listening.clicks.find((heard) => !made.some((each) => isSame(each, heard)));
    if (stray) findings.add("click", `onClick got a click on ${showValue(stray.button)} that nobody made.`);
  });
  await listening.stop(seconds, "listen, once aborted,");
  await new Listening(channel, { isAborted: true }).stop(seconds, "listen, aborted beforehand,");
}

async function makeClick(
  bench: ChannelBench,
  poster: ApprovalChannel,
  button: string,
  senderId: string,
): Promise<Made> {
  const { card } = newSample();
  const made: Made = { token: card.token, button, senderId, posted: await bench.post(poster, card) };
  // Not awaited: a fake may wait for an acknowledgement that rightly never comes.
  bench.handles
    .exempt(async () => bench.subject.click?.(card, { button, senderId }))
    .catch((thrown: unknown) => {
      made.failure = messageOf(thrown);
    });
  return made;
}

function isSame(made: Made, heard: ApprovalClick): boolean {
  return made.token === heard.token && made.button === heard.button && made.senderId === heard.senderId;
}

function compare(heard: ApprovalClick, made: Made, { address }: ApprovalChannel): void {
  const refuse = (fault: string): never => {
    throw new BrokenRule("click", `A click on "${made.button}" reached onClick with ${fault}.`);
  };
  for (const key of ["button", "token", "senderId"] as const)
    if (heard[key] !== made[key]) refuse(`the ${key} ${showValue(heard[key])} instead of "${made[key]}"`);
  const { messageId, address: moved } = made.posted;
  if (heard.messageId !== undefined && messageId !== undefined && heard.messageId !== messageId)
    refuse(`the messageId ${showValue(heard.messageId)}, but post gave "${messageId}"`);
  const expected = [address, moved].map((name) => name?.toLowerCase());
  if (
    address !== undefined &&
    !heard.addresses?.some((name) => typeof name === "string" && expected.includes(name.toLowerCase()))
  )
    refuse(`addresses that lack the channel's own, "${address}", so it would be refused`);
}
