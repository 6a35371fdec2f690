import { checkSourceConformance } from "@stepgate/core/testing";
import { test } from "vitest";
import { sources } from "../src/index.js";
import { SECRET } from "./helpers.js";
import { SENDERS } from "./senders.js";

const keysOf = ({ type: _, ...keys }) => keys;

test.for(SENDERS)("%s conforms", ([name, { entry, sign }]) =>
  checkSourceConformance({
    type: sources[name],
    config: keysOf(entry()),
    otherConfig: keysOf(entry("another")),
    request: sign(),
  }),
);

test.for([
  ["a token", (token) => ({ token, header: "X-Token" }), { "X-Token": SECRET }],
  [
    "a password",
    (password) => ({ basic: { username: "ops", password } }),
    { Authorization: `Basic ${btoa(`ops:${SECRET}`)}` },
  ],
])("custom with %s conforms", ([, check, headers]) =>
  checkSourceConformance({
    type: sources.custom,
    config: { verify: check(SECRET) },
    otherConfig: { verify: check("another") },
    request: { body: '{"title": "Disk full"}', headers },
    signsBody: false,
  }),
);
