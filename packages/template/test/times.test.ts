import { expect, it } from "vitest";
import { compile, render } from "../src/index.js";
import { errorFrom } from "./helpers.js";

/** A Friday. */
const options = { now: () => Date.parse("2027-07-02T23:04:05.060Z") };
const variables = { began: "2027-07-02T22:00:00.123456789+01:00", zone: "Mars/Olympus", nothing: null };

it.each([
  ["now()", "2027-07-02T23:04:05.060000+00:00"],
  ["now(utc=true, fmt='%F %T')", "2027-07-02 23:04:05"],
  ["[now().year, now().month, now().day, now().hour, now().minute, now().second]", "[2027, 7, 2, 23, 4, 5]"],
  ["[now().weekday(), now().isoweekday(), now().timestamp()]", "[4, 5, 1814569445.06]"],
  ["[now(tz='Europe/London').hour, now(tz='Europe/London').weekday()]", "[0, 5]"],
  ["now().astimezone('America/St_Johns').isoformat()", "2027-07-02T20:34:05.060000-02:30"],
  [
    "now().strftime('%a %A %b %B %e %-d %j %y %I%p %f %u%w %s %%F')",
    "Fri Friday Jul July  2 2 183 27 11PM 060000 55 1814569445 %F",
  ],
  ["now(tz='Asia/Kolkata', fmt='%R %z %:z %Z')", "04:34 +0530 +05:30 Asia/Kolkata"],
  ["('2027-01-03' | to_datetime).strftime('%G-W%V')", "2026-W53"],
  ["['%F' | strftime, '%F' | strftime(0), '%T' | strftime('61.5', true)]", "['2027-07-02', '1970-01-01', '00:01:01']"],
  ["'%R' | strftime(now(), tz='Asia/Tokyo')", "08:04"],
  ["began | to_datetime", "2027-07-02T22:00:00.123456+01:00"],
  ["began | to_datetime(tz='UTC')", "2027-07-02T21:00:00.123456+00:00"],
  ["'0001-01-01T00:00:00Z' | to_datetime", "0001-01-01T00:00:00+00:00"],
  ["-0.5 | to_datetime", "1969-12-31T23:59:59.500000+00:00"],
  ["'Fri, 02 Jul 2027 10:00:00 GMT' | to_datetime('%a, %d %b %Y %T %Z')", "2027-07-02T10:00:00+00:00"],
  ["'2/7/27 12:30 am' | to_datetime('%d/%m/%y %I:%M %p', tz='Europe/Paris')", "2027-07-02T00:30:00+02:00"],
  ["'2027-10-31 01:30:00' | to_datetime(tz='Europe/London')", "2027-10-31T01:30:00+01:00"],
  ["'2027-03-28 01:30:00' | to_datetime(tz='Europe/London')", "2027-03-28T02:30:00+01:00"],
  ["'2027-03-28 09:00:00' | to_datetime(tz='Europe/London')", "2027-03-28T09:00:00+01:00"],
  ["(now() - began | to_datetime).total_seconds()", "7444.936544"],
  ["[now() > began | to_datetime, now() == now(tz='Asia/Tokyo'), now() != now()]", "[True, True, False]"],
  ["now() - began | to_datetime > timedelta(hours=2)", "True"],
  ["timedelta(weeks=1) + now() - timedelta(milliseconds=60)", "2027-07-09T23:04:05+00:00"],
  ["[timedelta(hours=-1), timedelta(2, 61).seconds, not timedelta()]", "[-1 day, 23:00:00, 61, True]"],
  ["[now(), began | to_datetime] | min | tojson", '"2027-07-02T22:00:00.123456+01:00"'],
])("%s", (source, expected) => {
  expect(render(`{{ ${source} }}`, variables, options)).toBe(expected);
});

it.each([
  ["now().weekday in [5, 6]", "A method needs brackets"],
  ["now().huor", 'Did you mean "hour"?'],
  ["now() > began", 'Read the string with "| to_datetime"'],
  ["now() + 60", "timedelta(minutes=5)"],
  ["now(tz=zone)", 'Unknown time zone "Mars/Olympus"'],
  ["now(tz=absent)", '"absent" is undefined'],
  ["now(utc=true, tz='Asia/Tokyo')", "not both"],
  ["now(fmt='%Q')", 'unknown directive "%Q"'],
  ["now() | strftime('%F')", ".strftime("],
  ["'%F' | strftime(nothing)", "got None"],
  ["'%F' | strftime(began)", "to_datetime"],
  ["1814569445060 | to_datetime", "divide milliseconds by 1000"],
  ["'2027-02-30' | to_datetime", "is not a valid time in ISO 8601"],
  ["'2027-01-01 24:00' | to_datetime", "is not a valid time"],
  ["'2027-01-01 x' | to_datetime('%F')", 'in the format "%F"'],
  ["'10:00 CST' | to_datetime('%R %Z')", "is not a valid time"],
])("refuses %s", (source, message) => {
  expect(errorFrom(() => render(`{{ ${source} }}`, variables, options)).message).toContain(message);
});

it.each(["now(tz='Europe/Lundon')", "a.astimezone('x')", "a | to_datetime('%F', 'x')", "a | strftime(tz='x')"])(
  "finds the unknown zone in %s when it compiles",
  (source) => expect(errorFrom(() => compile(`{{ ${source} }}`))).toMatchObject({ code: "syntax", line: 1 }),
);

it("leaves the name now to a variable or a macro that has it", () => {
  expect(render("{{ now }} {{ now().year }}", { now: "mine" }, options)).toBe("mine 2027");
  expect(render("{% macro now() %}mine{% endmacro %}{{ now() }}", {})).toBe("mine");
  expect(compile("{{ now().hour }}").references).toEqual([]);
});

it("is text in data and in JSON", () => {
  const text = "2027-07-02T23:04:05.060000+00:00";
  expect(compile("{{ [now()] }}").evaluate({}, options)).toEqual([text]);
  expect(render('{"at": {{ now() }}}', {}, { ...options, escape: "json" })).toBe(`{"at": "${text}"}`);
});

it("reads the system clock by default", () => {
  const before = Date.now();
  expect(Date.parse(render("{{ now() }}", {}))).toBeGreaterThanOrEqual(before);
});
