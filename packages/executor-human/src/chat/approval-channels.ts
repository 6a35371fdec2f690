import type { ApprovalChannelType } from "@stepgate/core";
import type { z } from "zod";
import { CHAT_SCHEMAS } from "../settings.js";
import { slackChat } from "../slack/slack-chat.js";
import { teamsChat } from "../teams/teams-chat.js";
import { telegramChat } from "../telegram/telegram-chat.js";
import { toChannel } from "./chat.js";
import { networkOf } from "./network.js";

type Types = {
  readonly [Name in keyof typeof CHAT_SCHEMAS]: ApprovalChannelType<z.output<(typeof CHAT_SCHEMAS)[Name]>>;
};

const types: Types = {
  telegram: {
    configSchema: CHAT_SCHEMAS.telegram,
    create: (config, setup) => toChannel(telegramChat(config, setup.path, networkOf(setup.scope), true), setup),
  },
  slack: {
    configSchema: CHAT_SCHEMAS.slack,
    create: (config, setup) => toChannel(slackChat(config, setup.path, networkOf(setup.scope), true), setup),
  },
  msteams: {
    configSchema: CHAT_SCHEMAS.msteams,
    create: (config, setup) => toChannel(teamsChat(config, setup, networkOf(setup.scope)), setup),
  },
};

export const approvalChannels: Readonly<Record<keyof Types, ApprovalChannelType>> = types;
