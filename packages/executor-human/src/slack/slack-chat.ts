import type { HealthFinding } from "@stepgate/core";
import { type Card, type Chat, type Listener, listenerName, type Posted } from "../chat/chat.js";
import type { Network } from "../chat/network.js";
import { requireUrl, requireWord } from "../chat/require-setting.js";
import { refusalOf, SlackApi } from "./slack-api.js";
import { type SlackMessage, toSlackMessage } from "./slack-message.js";
import { listenOnSocket } from "./socket-clicks.js";

interface SlackSettings {
  readonly bot_token?: string;
  readonly app_token?: string;
  readonly channel_id?: string;
  readonly api_url?: string;
}

export function slackChat(settings: SlackSettings, path: string, network: Network, hasButtons: boolean): Chat {
  const botToken = requireWord(settings.bot_token, `${path}.bot_token`);
  const appToken = hasButtons ? requireWord(settings.app_token, `${path}.app_token`) : undefined;
  const address = requireWord(settings.channel_id, `${path}.channel_id`);
  const api = new SlackApi(requireUrl(settings.api_url ?? "https://slack.com/api", `${path}.api_url`), network);
  const listenWith = (token: string): Listener => ({
    name: listenerName("slack", token),
    // Slack gives each click to any one connection, and keeps none for a connection that is away.
    exclusive: false,
    listen: (onClick, logger, signal) => listenOnSocket({ api, appToken: token, botToken, onClick, logger, signal }),
  });

  return {
    address,
    listener: appToken === undefined ? undefined : listenWith(appToken),

    async send(card, signal): Promise<Posted> {
      const literal = {
        channel: address,
        mrkdwn: false,
        parse: "none",
        unfurl_links: false,
        unfurl_media: false,
      } as const;
      const { ts, channel } = await api.call(
        botToken,
        (client) => write(card, (message) => client.chat.postMessage({ ...literal, ...message })),
        signal,
      );
      // An update needs the channel's id, where the config may have its name or a person's id.
      return { message_id: ts, ...(channel !== address && { chat: channel }) };
    },

    async update({ message_id: ts = "", chat: channel = address }, card): Promise<void> {
      await api.call(botToken, (client) =>
        write(card, (message) => client.chat.update({ channel, ts, parse: "none", ...message })),
      );
    },

    async check(signal): Promise<HealthFinding> {
      const { user, team } = await api.call(botToken, (client) => client.auth.test(), signal);
      if (appToken) await api.call(appToken, (client) => client.apps.connections.open(), signal);
      const message = `Signed in to ${team} as ${user}. Whether the app is in the channel shows only with the first message.`;
      return { status: "ok", message };
    },
  };
}

/** Blocks that Slack refuses fail the whole message, which then goes as plain text. */
async function write<Result>(card: Card, request: (message: SlackMessage) => Promise<Result>): Promise<Result> {
  try {
    return await request(toSlackMessage(card, true));
  } catch (error) {
    if (!refusalOf(error)?.includes("blocks")) throw error;
    return request(toSlackMessage(card, false));
  }
}
