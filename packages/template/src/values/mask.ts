// With the `mask` option a template decides on real values, and prints masked ones.
import { current, deeper } from "../rendering.js";
import { dictOf } from "./comparison.js";
import { Dict, isDataList, isDataObject, MarkedText, Sequence, type Value } from "./value.js";

/** For a value that is about to be printed, cut or rewritten, after which a secret in it could not be recognised. */
export function masked(value: Value, depth = 0): Value {
  const { mask } = current.options;
  if (!mask || current.isDeciding) return value;
  if (typeof value !== "object" || isDataList(value) || isDataObject(value)) return mask(value) as Value;
  const inner = (item: Value): Value => masked(item, deeper(depth));
  if (value instanceof Sequence) return new Sequence(value.items.map(inner), value.kind, value.names);
  if (value instanceof Dict) return dictOf([...value.entries.values()].map(([key, item]) => [inner(key), inner(item)]));
  if (!(value instanceof MarkedText)) return value;
  const pieces = value.pieces.map((piece) =>
    piece.mark === "trusted" || piece.mark === "env" ? piece : { ...piece, text: mask(piece.text) as string },
  );
  return new MarkedText(pieces, value.isBlock);
}

/** Wraps a test, of which only true or false is seen. */
export function deciding<Input, Result>(test: (input: Input) => Result): (input: Input) => Result {
  return (input) => {
    const outer = current.isDeciding;
    current.isDeciding = true;
    try {
      return test(input);
    } finally {
      current.isDeciding = outer;
    }
  };
}
