import { type Document, isAlias, isCollection, isNode, isPair, isScalar } from "yaml";

/** About what a value costs beyond its text. */
const NODE_SIZE = 4;

export interface Expansion {
  /** How many aliases are followed, counting those inside other aliases each time. */
  aliases: number;
  size: number;
  isCircular: boolean;
}

/**
 * What a document would be with every alias written out, found in one pass and without writing any out. The yaml
 * package's own count is blind to aliases of empty lists and mappings.
 */
export function measureExpansion(document: Document): Expansion {
  const anchors = new Map<string, Expansion>();
  const open = new Set<Expansion>();

  function measure(node: unknown): Expansion {
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (target) return { aliases: target.aliases + 1, size: target.size, isCircular: open.has(target) };
    }
    const textSize = isScalar(node) && typeof node.value === "string" ? node.value.length : 0;
    const total: Expansion = { aliases: 0, size: isNode(node) ? NODE_SIZE + textSize : 0, isCircular: false };
    if (isNode(node) && node.anchor) anchors.set(node.anchor, total);
    open.add(total);
    for (const child of isPair(node) ? [node.key, node.value] : isCollection(node) ? node.items : []) {
      const { aliases, size, isCircular } = measure(child);
      total.aliases += aliases;
      total.size += size;
      total.isCircular ||= isCircular;
    }
    open.delete(total);
    return total;
  }

  return measure(document.contents);
}
