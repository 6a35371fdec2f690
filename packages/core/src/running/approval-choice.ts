import type { ApprovalChoice, ApprovalTerms, ApprovalVote } from "../contract/approval.js";
import type { FieldValue } from "../contract/field.js";
import { type FieldError, readFields } from "../fields/read-fields.js";
import { isRecord, showValue } from "./plain-data.js";

const MAX_VALUE_LENGTH = 4000;

export type ChoiceReading =
  | { readonly valid: true; readonly choice: ApprovalChoice }
  /** `message` has every fault, and `errors` those of the fields. */
  | { readonly valid: false; readonly message: string; readonly errors: readonly FieldError[] };

/** What an approver takes by choosing nothing: the choice of the earliest vote to approve, or else the defaults. */
export function proposedChoice({ options, fields, votes }: ApprovalTerms): ApprovalChoice {
  const first = votes.find(({ decision }) => decision === "approve");
  const option = first?.option ?? (options?.length === 1 ? options[0] : undefined);
  const defaults = Object.entries(fields ?? {}).flatMap(([name, field]) =>
    field.default === undefined ? [] : [[name, field.default]],
  );
  return {
    ...(option !== undefined && { option }),
    ...(fields && { values: first?.values ?? Object.fromEntries(defaults) }),
  };
}

/** Checks an approver's option and values, and fills in what they left out from the proposed choice. */
export function readChoice(terms: ApprovalTerms, given: { option?: unknown; values?: unknown }): ChoiceReading {
  const proposed = proposedChoice(terms);
  const [option, edits] = [given.option ?? proposed.option, given.values ?? {}];
  if (!isRecord(edits))
    return { valid: false, message: `"values" must be a mapping, but it is ${showValue(edits)}.`, errors: [] };
  const reading = readFields(terms.fields ?? {}, edits, proposed.values);
  const errors = reading.valid ? unusableValues(reading.values) : reading.errors;
  const faults = [...optionFaults(terms.options, option), ...errors.map(({ message }) => message)];
  if (!reading.valid || faults.length > 0) return { valid: false, message: faults.join(" "), errors };
  const choice = { ...(typeof option === "string" && { option }), ...(terms.fields && { values: reading.values }) };
  return { valid: true, choice };
}

function optionFaults(options: readonly string[] | undefined, option: unknown): string[] {
  if (!options) return option === undefined ? [] : ["This approval has no options. Leave the option out."];
  if (options.some((candidate) => candidate === option)) return [];
  const fault = option === undefined ? "An option is required." : `There is no option ${showValue(option)}.`;
  return [`${fault} Choose one of: ${options.join(", ")}.`];
}

function unusableValues(values: Record<string, FieldValue>): FieldError[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (typeof value !== "string") return [];
    if (value.length > MAX_VALUE_LENGTH)
      return [{ name, message: `"${name}" has ${value.length} characters. Shorten it to ${MAX_VALUE_LENGTH}.` }];
    // A form shows a secret as this, and would post it back.
    const message = `"${name}" holds ***, which stands for a masked secret. Give the whole value.`;
    return value.includes("***") ? [{ name, message }] : [];
  });
}

/** The votes to approve this very choice. */
export function votesFor(votes: readonly ApprovalVote[], { option, values = {} }: ApprovalChoice): ApprovalVote[] {
  return votes.filter(
    (vote) =>
      vote.decision === "approve" &&
      vote.option === option &&
      Object.entries(values).every(([name, value]) => vote.values?.[name] === value),
  );
}

/** How many approve the choice that has the most votes. */
export function countApprovals({ votes }: ApprovalTerms): number {
  return Math.max(0, ...votes.map((vote) => votesFor(votes, vote).length));
}

/** `restart, replicas=3`, on one line. It is empty if nothing was chosen. */
export function describeChoice({ option, values = {} }: ApprovalChoice): string {
  // Quoted, so that a value cannot read as another field.
  const show = (value: FieldValue): string =>
    /^[\w.:/@+-]+$/.test(String(value)) ? String(value) : JSON.stringify(value);
  const pairs = Object.entries(values).map(([name, value]) => `${name}=${show(value)}`);
  return [...(option === undefined ? [] : [option]), ...pairs].join(", ");
}
