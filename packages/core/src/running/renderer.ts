import { compile, type RenderOptions, type Variables } from "@stepgate/template";
import type { RenderRequest, RunContext } from "../contract/context.js";
import { isRecord } from "./plain-data.js";

export type Renderer = Pick<RunContext, "render" | "renderValue">;

/** Whether the text is escaped for people to read, and not for a program. */
export function isMarkup(request: RenderRequest | undefined): boolean {
  return request?.escape === "html" || request?.escape === "slack" || request?.escape === "markdown";
}

/** `options.env` and `options.mask` are used only by the calls that ask for them. */
export function createRenderer(variables: Variables, options: Omit<RenderOptions, "escape">): Renderer {
  // Not a spread, which V8 makes several times slower when keys are added after it.
  const optionsFor = (request: RenderRequest | undefined): RenderOptions =>
    Object.assign({}, options, {
      env: request?.env ? options.env : undefined,
      mask: request?.mask ? options.mask : undefined,
      escape: request?.escape,
      strict: request?.strict ?? (request?.escape === "url" || request?.escape === "shell"),
    });

  function renderTree(value: unknown, chosen: RenderOptions): unknown {
    if (Array.isArray(value)) return value.map((item) => renderTree(item, chosen));
    if (isRecord(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, renderTree(item, chosen)]));
    }
    if (typeof value !== "string") return value;
    const template = compile(value);
    const result = template.evaluate(variables, chosen);
    return typeof result === "string" || (typeof result === "object" && result !== null)
      ? result
      : template.render(variables, chosen);
  }

  return {
    render: (template, request) => compile(template).render(variables, optionsFor(request)),
    renderValue: (value, request) => renderTree(value, optionsFor({ ...request, escape: undefined })),
  };
}
