import { quoted } from "../errors.js";
import { charge, chargeText, fail } from "../rendering.js";
import { lookUp } from "./access.js";
import { formatNumber, isIntegerType, pad } from "./number-format.js";
import { isFloat, isNumeric } from "./numbers.js";
import { repr, toText } from "./printing.js";
import { concat, sliceText, stringify, substring } from "./text.js";
import { describeType, isText, Missing, type NamedArguments, plainText, type Text, type Value } from "./value.js";

const FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rs]))?(?::([^{}]*(?:\{[^{}]*\}[^{}]*)*))?\}|[{}]/g;
const SPEC = /^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([bdeEfFgGnosxX%]?)$/su;

/** Python's `text.format(…)`. */
export function braceFormat(text: Text, args: readonly Value[], named: NamedArguments): Text {
  let nextIndex = 0;

  function valueAt(path: string): Value {
    const [name = ""] = path.split(/[.[]/, 1);
    let value = name === "" ? args[nextIndex++] : /^\d+$/.test(name) ? args[Number(name)] : named.get(name);
    if (value === undefined) fail("runtime", `The format has no value for ${quoted(`{${name}}`)}.`);
    for (const [, field, key = ""] of path.slice(name.length).matchAll(/\.([^.[]*)|\[([^[\]]*)\]/g)) {
      charge(1);
      value = lookUp(value, field ?? (/^\d+$/.test(key) ? Number(key) : key), false);
    }
    return value;
  }

  const source = plainText(text);
  const parts: Text[] = [];
  let position = 0;
  chargeText(source.length);
  for (const match of source.matchAll(FIELD)) {
    const [whole, path, conversion, spec = ""] = match;
    charge(5);
    if (whole.length === 1) fail("runtime", `The format has a stray "${whole}". Write "${whole}${whole}" for a brace.`);
    parts.push(substring(text, position, match.index + (path === undefined ? 1 : 0)));
    position = match.index + whole.length;
    if (path === undefined) continue;
    const value = valueAt(path);
    const fullSpec = concat(
      spec.split(/\{([^{}]*)\}/).map((part, index) => (index % 2 ? toText(valueAt(part)) : part)),
    );
    parts.push(
      formatValue(conversion === "r" ? repr(value) : conversion ? stringify(value) : value, plainText(fullSpec)),
    );
  }
  return concat([...parts, substring(text, position)]);
}

function formatValue(value: Value, spec: string): Text {
  if (spec === "") return stringify(value);
  if (value instanceof Missing) value.raise();
  const refuse = (): never => fail("runtime", `Cannot format ${describeType(value)} as ${quoted(`{:${spec}}`)}.`);
  const match = (spec.length < 100 && SPEC.exec(spec)) || refuse();
  const [, given, align, sign = "", alternate, zero, width, grouping = "", digits, letter = ""] = match;
  const fill = given ?? (zero ? "0" : " ");
  const precision = digits === undefined ? undefined : Number(digits);
  if (isText(value)) {
    if ((letter && letter !== "s") || sign || grouping || alternate || align === "=") refuse();
    return pad(precision === undefined ? value : sliceText(value, 0, precision), Number(width), fill, align ?? "<");
  }
  if (!isNumeric(value) || letter === "s") return refuse();
  const ownType = isFloat(value) ? letter && "g" : "d";
  const type = letter === "" || letter === "n" ? ownType : letter;
  if (isIntegerType(type) && (isFloat(value) || precision !== undefined)) refuse();
  if (grouping === "," && "boxX".includes(type || "-")) refuse();
  return formatNumber(value, {
    type,
    sign,
    alternate: Boolean(alternate),
    precision,
    grouping,
    width: Number(width),
    fill,
    align: align ?? (zero ? "=" : ">"),
  });
}
