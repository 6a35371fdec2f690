import type { ApprovalChannel, HealthFinding } from "@stepgate/core";
import { messageOf } from "../chat/chat-error.js";
import type { Network } from "../chat/network.js";
import type { HumanSettings } from "../settings.js";
import { slackChat } from "../slack/slack-chat.js";
import { telegramChat } from "../telegram/telegram-chat.js";
import type { Routes } from "./routes.js";

interface Checked {
  readonly path: string;
  open(): Pick<ApprovalChannel, "checkHealth">;
}

/** One finding for each chat in the config. */
export async function checkChats(
  { notifications: { telegram, slack } = {} }: HumanSettings,
  routes: Routes,
  network: Network,
  signal: AbortSignal,
): Promise<HealthFinding[]> {
  const all: Checked[] = routes.all();
  const findings: HealthFinding[] = [];
  if (all.length === 0)
    findings.push({
      status: "ok",
      message: "No chat is set for approvals. They are open on the page and the command line.",
    });
  const add = (path: string, open: (path: string) => ReturnType<Checked["open"]>): void => {
    if (!all.some((route) => route.path === path)) all.push({ path, open: () => open(path) });
  };
  if (telegram && "chat_id" in telegram)
    add("notifications.telegram", (path) => telegramChat(telegram, path, network, false));
  if (slack && "channel_id" in slack) add("notifications.slack", (path) => slackChat(slack, path, network, false));
  return [...findings, ...(await Promise.all(all.map((route) => checkRoute(route, signal))))];
}

async function checkRoute({ path, open }: Checked, signal: AbortSignal): Promise<HealthFinding> {
  try {
    const { status = "ok", message = "Its settings are well formed." } = (await open().checkHealth?.(signal)) ?? {};
    return { status, message: `${path}: ${message}` };
  } catch (error) {
    const message = messageOf(error);
    return { status: "error", message: message.startsWith(path) ? message : `${path}: ${message}` };
  }
}
