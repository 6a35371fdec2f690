import type { SourceHeaders } from "@stepgate/core";
import { headerOf } from "./checks/headers.js";
import { badEvent, has } from "./payload.js";

/** By kind of event, the paths that its body has and, after a `!`, those that it lacks. `a or b` is either. */
export type Shapes = ReadonlyMap<string, readonly string[]>;

/**
 * The kind of event, from a header that is not signed. A request that matched nothing may be sent again, so the signed
 * body has to bear the header out: a branch's creation must not come back as its deletion.
 */
export function readKind(headers: SourceHeaders, name: string, body: unknown, shapes: Shapes): string {
  const kind = headerOf(headers, name);
  if (kind === undefined || !/^[\w.-]{1,100}$/.test(kind)) {
    const [example] = shapes.keys();
    throw badEvent(`The ${name} header must name the kind of event, as in "${name}: ${example}".`);
  }
  for (const rule of shapes.get(kind) ?? []) {
    const path = rule.replace("!", "");
    if (path.split(" or ").some((one) => has(body, one)) === (path === rule)) continue;
    const found = path === rule ? `has no field ${path}` : `has the field ${path}`;
    throw badEvent(`The ${name} header says ${kind}, but the body ${found}, so it is another kind of event.`);
  }
  return kind;
}
