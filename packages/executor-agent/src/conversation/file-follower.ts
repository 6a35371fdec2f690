import { isDeepStrictEqual } from "node:util";
import type { Workspace } from "@stepgate/environments";
import type { Agent } from "../agents/agent-file.js";
import { entryOf } from "../settings.js";
import { type Definitions, definitionsOf, describeRedefined, redefined } from "./definitions.js";
import type { ConversationSetup, Toolbox } from "./toolbox.js";

/** What a workspace and its MCP servers were opened for. Other keys change with nothing lost. */
const REACH: readonly (keyof Agent)[] = ["tools", "hasAllTools", "environments", "mcp_servers"];

/** Keeps an open conversation in step with the files of its agent and its environments. */
export class FileFollower {
  #setup: ConversationSetup;
  #definitions: Definitions;

  constructor(
    setup: ConversationSetup,
    private readonly reread: () => Promise<ConversationSetup>,
    private readonly toolbox: Toolbox,
    private readonly workspace: Workspace,
  ) {
    this.#setup = setup;
    this.#definitions = this.#read();
  }

  get setup(): ConversationSetup {
    return this.#setup;
  }

  /** Of each environment that the conversation has had. */
  get definitions(): Definitions {
    return this.#definitions;
  }

  /** Call it between turns. Gives what to tell the person, if anything has changed. */
  async catchUp(): Promise<string | undefined> {
    const { agent: before } = this.#setup;
    const next = await this.reread();
    const now = this.#read();
    const edited = [...new Set([...redefined(this.#definitions, now), ...this.workspace.outdated])];
    const news = before.version === next.agent.version ? [] : [`The agent ${before.name} now follows its edited file.`];
    this.toolbox.follow(next);
    if (edited.length > 0 || REACH.some((key) => !isDeepStrictEqual(before[key], next.agent[key]))) {
      await this.toolbox.renew(redefined(this.#definitions, now, ["directory"]));
      const { environment, workingDirectory } = this.workspace.location;
      news.push(
        describeRedefined(edited),
        `Background commands were stopped and sandboxes were emptied. Working on ${environment} in ${workingDirectory}`,
      );
    }
    this.#setup = next;
    this.#definitions = { ...this.#definitions, ...this.#read() };
    return news.filter(Boolean).join(" ") || undefined;
  }

  #read(): Definitions {
    const { agent, settings, catalog } = this.#setup;
    // An MCP server may run where the agent's own tools may not.
    const ofServers = agent.mcp_servers.flatMap((name) => entryOf(settings.mcp_servers, name)?.environment ?? []);
    return definitionsOf(catalog, [...this.workspace.location.environments.map(({ id }) => id), ...ofServers]);
  }
}
