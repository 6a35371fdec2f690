import { InvalidArgumentError } from "commander";

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text: string): number => {
    if (!/^\d{1,9}$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
    return Number(text);
  };
}
