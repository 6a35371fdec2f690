import type { Environment } from "../contract.js";
import { BackgroundCommand, type CommandSettings } from "./background-command.js";
import { toolError } from "./tool.js";

const MAX_RUNNING = 100;
const MAX_ENDED = 100;

/** A workspace's commands, on all its environments. */
export class Commands {
  readonly #byId = new Map<string, BackgroundCommand>();
  /** How many have been started. */
  count = 0;

  all(): BackgroundCommand[] {
    return [...this.#byId.values()];
  }

  running(): string[] {
    return this.all().flatMap(({ id, status }) => (status === "running" ? id : []));
  }

  start(environment: Environment, settings: CommandSettings): BackgroundCommand {
    const ended = this.all().filter(({ status }) => status !== "running");
    if (this.#byId.size - ended.length >= MAX_RUNNING) {
      throw toolError(`${MAX_RUNNING} commands are running, which is the most. Stop one with stop_command.`);
    }
    for (const { id } of ended.slice(0, -MAX_ENDED)) this.#byId.delete(id);
    const command = new BackgroundCommand(`cmd-${++this.count}`, settings, environment);
    this.#byId.set(command.id, command);
    return command;
  }

  find(id: unknown): BackgroundCommand | undefined {
    return this.#byId.get(String(id));
  }

  get(id: string): BackgroundCommand {
    const command = this.find(id);
    if (!command) throw toolError(`There is no command ${id}. list_commands shows those that there are.`);
    return command;
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.all().map((command) => command.stop()));
  }
}
