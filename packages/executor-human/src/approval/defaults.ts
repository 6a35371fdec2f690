import { type FieldSchema, type RunContext, type StepDescription, StepgateError } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { Rules } from "./rules.js";

export function defaultTemplates({ fields = {} }: Rules): StepDescription["templates"] {
  return Object.entries(fields)
    .filter(([, field]) => typeof field.default === "string")
    .map(([name]) => ({ path: ["fields", name, "default"], strict: true }));
}

/** The rules, with each field's default rendered. */
export function renderDefaults(rules: Rules, context: RunContext): Rules {
  if (!rules.fields) return rules;
  const fields = Object.entries(rules.fields).map(([name, field]) => [name, renderDefault(name, field, context)]);
  return { ...rules, fields: Object.fromEntries(fields) };
}

function renderDefault(name: string, field: FieldSchema, context: RunContext): FieldSchema {
  const { default: template } = field;
  if (typeof template !== "string") return field;
  const render = (mask: boolean): string => {
    try {
      return context.render(template, { strict: true, mask });
    } catch (cause) {
      const { message, code, kind } = toStepgateError(cause);
      throw new StepgateError(`The default of "${name}" cannot be rendered. ${message}`, { code, kind, cause });
    }
  };
  const text = render(false);
  // People would see *** and approve something else.
  if (text !== render(true)) {
    const message = `The default of "${name}" holds a secret, which approvers cannot be shown. Use the secret in the step that needs it.`;
    throw new StepgateError(message, { code: "bad_default" });
  }
  return { ...field, default: text };
}
