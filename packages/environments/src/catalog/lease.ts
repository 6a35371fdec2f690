import { StepgateError } from "@stepgate/core";
import type { CommandRequest, Environment, RunningCommand } from "../contract.js";

/** One user's hold on an environment that others may share. Closing it kills only the commands that it started. */
export function lease(shared: Environment, release: () => Promise<void>): Environment {
  const closed = new AbortController();
  const starts = new Set<Promise<RunningCommand>>();
  let closing: Promise<void> | undefined;

  const whileOpen =
    <Args extends unknown[], Result>(method: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      closed.signal.throwIfAborted();
      return method.apply(shared, args);
    };

  function start(request: CommandRequest): Promise<RunningCommand> {
    const signal = request.signal ? AbortSignal.any([request.signal, closed.signal]) : closed.signal;
    const starting = shared.start({ ...request, signal });
    const forget = (): void => void starts.delete(starting);
    starts.add(starting);
    starting.then(({ exited }) => exited).then(forget, forget);
    return starting;
  }

  async function close(): Promise<void> {
    closed.abort(new StepgateError("The environment has been closed.", { code: "closed" }));
    const stop = async (starting: Promise<RunningCommand>): Promise<void> => {
      const command = await starting;
      command.kill();
      await command.exited;
    };
    await Promise.allSettled([...starts].map(stop));
    await release();
  }

  return {
    sandbox: shared.sandbox,
    readFile: whileOpen(shared.readFile),
    writeFile: whileOpen(shared.writeFile),
    removeFile: whileOpen(shared.removeFile),
    list: whileOpen(shared.list),
    stat: whileOpen(shared.stat),
    readLink: whileOpen(shared.readLink),
    start: whileOpen(start),
    takeChanges: shared.takeChanges?.bind(shared),
    applyChanges: shared.applyChanges?.bind(shared),
    close: (): Promise<void> => {
      closing ??= close();
      return closing;
    },
  };
}
