import { quoted } from "../errors.js";
import { charge, chargeText, fail } from "../rendering.js";
import { isTuple, mappingGet } from "./comparison.js";
import { formatNumber, isIntegerType, pad } from "./number-format.js";
import { asInteger, asNumeric } from "./numbers.js";
import { repr } from "./printing.js";
import { concat, sliceText, stringify, substring } from "./text.js";
import { isList, isMapping, isText, listItems, Missing, plainText, type Text, type Value, wrongType } from "./value.js";

const FIELD = /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs;

/** Python's `text % values`. */
export function percentFormat(text: Text, values: Value): Text {
  const source = plainText(text);
  const positional = isList(values) && isTuple(values) ? listItems(values) : [values];
  const parts: Text[] = [];
  let used = 0;
  let position = 0;

  function next(): Value {
    const value = positional[used++];
    return value === undefined
      ? fail("runtime", 'The format has more "%" fields than values. Write "%%" for a percent sign.')
      : value;
  }

  chargeText(source.length);
  for (const match of source.matchAll(FIELD)) {
    const [whole, key, flags = "", width, precision, type = ""] = match;
    charge(5);
    parts.push(substring(text, position, match.index + (whole === "%%" ? 1 : 0)));
    position = match.index + whole.length;
    if (whole === "%%") continue;
    const columns = width === "*" ? asInteger(next()) : Number(width);
    const places =
      precision === "*" ? Math.max(asInteger(next()), 0) : precision === undefined ? undefined : Number(precision);
    const value = key === undefined ? next() : namedValue(values, key);
    parts.push(formatField(value, type, columns < 0 ? `${flags}-` : flags, Math.abs(columns), places));
  }
  const mayBeUnused = values instanceof Missing || isMapping(values) || (isList(values) && !isTuple(values));
  if (used < positional.length && !mayBeUnused) fail("runtime", 'The format has fewer "%" fields than values.');
  return concat([...parts, substring(text, position)]);
}

function namedValue(values: Value, key: string): Value {
  const value = isMapping(values) ? mappingGet(values, key) : wrongType("a dict for a format with names", values);
  return value === undefined ? fail("undefined", `The format needs a value called ${quoted(key)}.`) : value;
}

function formatField(value: Value, letter: string, flags: string, width: number, precision: number | undefined): Text {
  const align = flags.includes("-") ? "<" : ">";
  if (letter === "c") return pad(isText(value) ? value : characterOf(asInteger(value)), width, " ", align);
  if (letter === "s" || letter === "r") {
    const text = letter === "s" ? stringify(value) : repr(value);
    return pad(precision === undefined ? text : sliceText(text, 0, precision), width, " ", align);
  }
  if (!/[diuoxXeEfFgG]/.test(letter))
    fail("runtime", `Unknown format ${quoted(`%${letter}`)}. Write "%%" for a percent sign.`);
  const type = "iu".includes(letter) ? "d" : letter;
  if (isIntegerType(type) && type !== "d") asInteger(value);
  const zeros = flags.includes("0") && align === ">";
  return formatNumber(asNumeric(value), {
    type,
    sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
    alternate: flags.includes("#"),
    precision,
    grouping: "",
    width,
    fill: zeros ? "0" : " ",
    align: zeros ? "=" : align,
  });
}

function characterOf(code: number): string {
  return code >= 0 && code <= 0x10ffff
    ? String.fromCodePoint(code)
    : fail("runtime", `No character has the code ${code}.`);
}
