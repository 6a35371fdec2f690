import type { Stage } from "@stepgate/core";
import type { RouteName } from "../approval/approval-data.js";
import type { HumanSettings, RouteSettings } from "../settings.js";
import { slackChat } from "../slack/slack-chat.js";
import { teamsChat } from "../teams/teams-chat.js";
import { telegramChat } from "../telegram/telegram-chat.js";
import type { Chat } from "./chat.js";
import type { Network } from "./network.js";

export interface Route {
  /** Its place in the config. */
  readonly path: string;
  /** Reads the route's values, so it throws if one is unset or unusable. */
  open(): Chat;
}

/** The chats that the config names. No value is read until its chat is needed. */
export class Routes {
  constructor(
    private readonly settings: HumanSettings,
    private readonly network: Network,
  ) {}

  choose(stage: Stage, team: string | null): RouteName | undefined {
    const candidates: RouteName[] = stage === "testing" ? ["testing"] : ["team", "default", "notifications"];
    return candidates.find((name) => this.find(name, team));
  }

  find(name: RouteName | undefined, team: string | null): Route | undefined {
    const { human_approval: approval = {} } = this.settings;
    const { teams = {} } = approval;
    if (name === "notifications") return this.#fallback();
    if (name === "default" || name === "testing") return this.#route(`human_approval.${name}`, approval[name]);
    const isListed = name === "team" && team !== null && Object.hasOwn(teams, team);
    return isListed ? this.#route(`human_approval.teams.${team}`, teams[team]) : undefined;
  }

  /** Every route that a new approval can take. */
  all(): Route[] {
    return [
      ...Object.keys(this.settings.human_approval?.teams ?? {}).map((team) => this.find("team", team)),
      this.find("default", null) ?? this.#fallback(),
      this.find("testing", null),
    ].filter((route) => route !== undefined);
  }

  #route(base: string, route: RouteSettings | undefined): Route | undefined {
    if (!route) return undefined;
    const { channel, telegram = {}, slack = {}, msteams = {} } = route;
    const path = `${base}.${channel}`;
    const open = (): Chat => {
      if (channel === "telegram") return telegramChat(telegram, path, this.network, true);
      if (channel === "slack") return slackChat(slack, path, this.network, true);
      return teamsChat(msteams, this.settings.human_approval?.ui_base_url, path, this.network);
    };
    return { path, open };
  }

  #fallback(): Route | undefined {
    const [telegram, path] = [this.settings.notifications?.telegram, "notifications.telegram"];
    // A section with no chat serves only the notifications that name their own.
    if (!telegram || !("chat_id" in telegram)) return undefined;
    return { path, open: () => telegramChat(telegram, path, this.network, true) };
  }
}
