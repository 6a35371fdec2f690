import type { ApprovalChoice, ApprovalTerms, FieldSchema, FieldValue } from "@stepgate/core";
import { proposedChoice, readChoice, valueAt } from "@stepgate/core/host";
import { type Line, paint } from "../output/line.js";
import { stderr } from "../output/streams.js";

/** Gives the line that is typed, or undefined if the question is left. */
export type Prompt = (question: Line) => Promise<string | undefined>;

/** Asks for the option and for each field, until each is valid. Enter takes what is in brackets. */
export async function askChoice(terms: ApprovalTerms, prompt: Prompt): Promise<ApprovalChoice | undefined> {
  const { options, fields = {} } = terms;
  const proposed = proposedChoice(terms);
  const choice: ApprovalChoice = {};
  if (options) {
    const option = await askValue("option", { type: "string", enum: options, default: proposed.option }, prompt);
    if (option === undefined) return undefined;
    choice.option = String(option);
  }
  for (const [name, field] of Object.entries(fields)) {
    const start = valueAt(proposed.values, [name]) as FieldValue | undefined;
    const value = await askValue(name, { ...field, default: start }, prompt);
    if (value === undefined) return undefined;
    choice.values = { ...choice.values, [name]: value };
  }
  return choice;
}

async function askValue(name: string, field: FieldSchema, prompt: Prompt): Promise<FieldValue | undefined> {
  const hint = field.enum?.join(", ") ?? field.type;
  const fallback = field.default === undefined ? "" : ` [${field.default}]`;
  const alone = { required_approvals: 1, needs_user: false, votes: [], fields: { [name]: field } };
  for (;;) {
    const line = (await prompt([paint("bold", `  ${name}`), paint("dim", ` (${hint})`), `${fallback}: `]))?.trim();
    if (line === undefined) return undefined;
    const reading = readChoice(alone, { values: line === "" ? {} : { [name]: line } });
    if (reading.valid) return reading.choice.values?.[name];
    stderr.line(paint("dim", `  ${reading.message}`));
  }
}
