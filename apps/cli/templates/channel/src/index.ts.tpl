import { setTimeout as sleep } from "node:timers/promises";
import type { ApprovalCard, ApprovalChannel, ApprovalChannelType, ApprovalListener } from "@stepgate/core";
import { z } from "zod";
import { call } from "./service.js";

const configSchema = z.object({
  url: z.string().describe("Where the service is."),
  token: z.string().describe("The bot's token."),
  room: z.string().min(1).describe("Where approvals are posted."),
});

type Config = z.output<typeof configSchema>;

const POLL_MS = 500;

const postedSchema = z.object({ id: z.string() });
const clicksSchema = z.array(
  z.object({ id: z.string(), room: z.string(), user: z.string(), reference: z.string(), button: z.string() }),
);

/** The text is literal. If your service reads markup, escape it here. */
function toMessage({ token, text, buttons }: ApprovalCard): object {
  return { reference: token, text, buttons };
}

function create(config: Config): ApprovalChannel {
  const room = `/rooms/${encodeURIComponent(config.room)}`;
  return {
    address: config.room,

    async post(card) {
      const { id } = postedSchema.parse(await call(config, "POST", `${room}/messages`, toMessage(card)));
      return { messageId: id };
    },

    // Another process may have posted the card, so its id is all there is to go by.
    async update({ messageId = "" }, card) {
      await call(config, "PUT", `${room}/messages/${encodeURIComponent(messageId)}`, toMessage(card));
    },

    async listen({ onClick, signal }: ApprovalListener) {
      while (!signal.aborted) {
        for (const click of clicksSchema.parse(await call(config, "GET", `${room}/clicks`))) {
          const { reference: token, button, user: senderId } = click;
          const { reply } = await onClick({ token, button, senderId, addresses: [click.room] });
          // Only now, so that a click that could not be stored comes again.
          await call(config, "DELETE", `${room}/clicks/${encodeURIComponent(click.id)}`, { reply });
        }
        // It rejects only on abort, which ends the loop.
        await sleep(POLL_MS, undefined, { signal }).catch(() => {});
      }
    },
  };
}

const channel: ApprovalChannelType<Config> = { configSchema, create };

export const approvalChannels = { "__NAME__": channel };
