// This file loads before all others, so it imports nothing.

const SERVICES = ["serve", "worker"];
const TAKE_A_VALUE = ["--config", "--url"];

let isHeld = false;

function hold(): void {
  isHeld = true;
}

/** Keeps SIGHUP from ending a service that cannot reload yet. For other commands it keeps its usual meaning. */
export function holdHangups(args: readonly string[]): void {
  const name = args.find((word, index) => !word.startsWith("-") && !TAKE_A_VALUE.includes(args[index - 1] ?? ""));
  if (SERVICES.includes(name ?? "")) process.on("SIGHUP", hold);
}

/** Calls the listener at each SIGHUP, and at once if one was held. */
export function onHangup(listener: () => void): void {
  process.on("SIGHUP", listener).off("SIGHUP", hold);
  if (isHeld) listener();
}
