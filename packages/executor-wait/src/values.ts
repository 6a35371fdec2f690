import { StepgateError } from "@stepgate/core";
import { z } from "zod";

const instant = z.iso.datetime({ offset: true });

export function isTemplate(value: unknown): boolean {
  return /\{[{%]/.test(typeof value === "string" ? value : "");
}

export function readNumber(key: string, text: string): number {
  if (/^-?\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  throw bad(`"${key}" must be a number, but it is ${show(text)}.`);
}

export function readSeconds(text: string): number {
  const seconds = readNumber("seconds", text);
  if (seconds < 0) throw bad(`"seconds" must be at least 0, but it is ${seconds}.`);
  return seconds;
}

/** A time with no zone is refused, since the server's zone is seldom the author's. */
export function readTime(text: string): string {
  const time = text
    .trim()
    .replace(" ", "T")
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:00");
  if (instant.safeParse(time).success) return new Date(time).toISOString();
  throw bad(`"until" must be a time with its zone, such as "2027-01-31T09:00:00Z", but it is ${show(text)}.`);
}

function show(text: string): string {
  return text.length > 80 ? "a long text" : JSON.stringify(text);
}

export function bad(message: string): StepgateError {
  return new StepgateError(message, { code: "bad_config" });
}
