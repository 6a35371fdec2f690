import {
  type ApprovalChannel,
  type ApprovalChannelType,
  type ExecutorSetup,
  type Path,
  type Stage,
  StepgateError,
} from "@stepgate/core";
import { checkConfig, describeProblems, toStepgateError, valueAt } from "@stepgate/core/host";
import { z } from "zod";
import type { RouteName } from "../approval/approval-data.js";
import { requireUrl } from "../chat/require-setting.js";
import type { HumanSettings } from "../settings.js";
import type { ChannelTypes } from "./channel-types.js";

export interface Route {
  /** Its place in the config. */
  readonly path: string;
  /** The channel's name, which is also its key in a user's `ids`. */
  readonly via: string;
  /** Reads the route's values, so it throws if one is unset or unusable. */
  open(): ApprovalChannel;
}

type ReadConfig = NonNullable<ExecutorSetup["readConfig"]>;

/** The channels that the config names. No value is read until its channel is needed. */
export class Routes {
  /** By the JSON of their places under `human_approval`. */
  readonly #routes = new Map<string, Route>();
  readonly #opened = new Map<string, ApprovalChannel>();
  #fallback: Route | undefined;

  constructor(
    private readonly settings: HumanSettings,
    private readonly types: ChannelTypes,
    /** Undefined for settings that were given in code. */
    private readonly readConfig: ReadConfig | undefined,
  ) {}

  /** Rejects if a route is written wrongly. A variable that is unset fails only that route, when it is used. */
  async load(): Promise<void> {
    const { human_approval: approval, notifications } = this.settings;
    const places = [...Object.keys(approval?.teams ?? {}).map((team) => ["teams", team]), ["default"], ["testing"]];
    for (const place of places)
      if (valueAt(approval, place))
        this.#routes.set(JSON.stringify(place), await this.#read(["human_approval", ...place]));
    // A section with no chat serves only the notifications that name their own.
    const telegram = notifications?.telegram;
    if (telegram && "chat_id" in telegram)
      this.#fallback = this.#route("notifications.telegram", "telegram", await this.types.get("telegram"), telegram);
  }

  /** This only reports: under a misspelt key, a viewer's id would not be known, and their click would count as a guest's. */
  async checkIds(users: readonly unknown[]): Promise<void> {
    for (const index of users.keys())
      await this.readConfig?.(["auth", "users", index, "ids"], this.#byChannel().optional()).catch(() => {});
  }

  choose(stage: Stage, team: string | null): RouteName | undefined {
    const candidates: RouteName[] = stage === "testing" ? ["testing"] : ["team", "default", "notifications"];
    return candidates.find((name) => this.find(name, team));
  }

  find(name: RouteName | undefined, team: string | null): Route | undefined {
    if (name === "notifications") return this.#fallback;
    return this.#routes.get(JSON.stringify(name === "team" ? ["teams", team] : [name]));
  }

  /** Whether a run's approval may go to this team's chat besides its own. A run in testing disturbs no team. */
  isOtherChat(team: string, stage: Stage, ownTeam: string | null): boolean {
    return stage !== "testing" && team !== ownTeam && this.find("team", team) !== undefined;
  }

  /** Every route that a new approval can take. */
  all(): Route[] {
    const usesFallback = this.#fallback && !this.find("default", null);
    return [...this.#routes.values(), ...(usesFallback ? [this.#fallback as Route] : [])];
  }

  async close(): Promise<void> {
    const channels = [...this.#opened.values()];
    this.#opened.clear();
    const results = await Promise.allSettled(channels.map(async (channel) => channel.close?.()));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  async #read(at: Path): Promise<Route> {
    const head = this.#byChannel().extend({ channel: z.enum(this.types.names) });
    const nameOnly = (route: unknown): object => ({ channel: valueAt(route, ["channel"]) });
    const via = String((await this.#check(at, head, nameOnly)).channel);
    const [path, type] = [[...at, via].join("."), await this.types.get(via)];
    try {
      return this.#route(path, via, type, await this.#check([...at, via], type.configSchema, (own) => own ?? {}));
    } catch (error) {
      if (this.readConfig && toStepgateError(error).code !== "env_unset") throw error;
      const open = (): never => {
        throw error;
      };
      return { path, via, open };
    }
  }

  async #check<Value>(
    at: Path,
    schema: ApprovalChannelType<Value>["configSchema"],
    pick: (written: unknown) => unknown,
  ): Promise<Value> {
    if (this.readConfig) return this.readConfig(at, schema);
    const checked = await checkConfig(schema, pick(valueAt(this.settings, at)));
    if (checked.valid) return checked.value;
    throw new StepgateError(describeProblems(checked.problems, at), { code: "bad_config" });
  }

  #byChannel(): z.ZodObject {
    return z.object(Object.fromEntries(this.types.names.map((name) => [name, z.unknown().optional()])));
  }

  #route(path: string, via: string, type: ApprovalChannelType, config: unknown): Route {
    const key = "This channel links to the approval's page, so human_approval.ui_base_url";
    const pageUrl = (token: string): string =>
      `${requireUrl(this.settings.human_approval?.ui_base_url, key)}/ui/approvals/${token}`;
    const open = (): ApprovalChannel => {
      const channel = this.#opened.get(path) ?? type.create(config, { path, pageUrl, scope: this.settings });
      this.#opened.set(path, channel);
      return channel;
    };
    return { path, via, open };
  }
}
