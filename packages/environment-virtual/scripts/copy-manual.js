// The built-in sandbox carries the manual as a skill. It is made from docs/ at each build, so git holds only one copy.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const docs = new URL("../../../docs/", import.meta.url);
const pages = readdirSync(docs, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .sort()
  .map((name) => [name, readFileSync(new URL(name, docs), "utf8")]);

const skill = `---
name: stepgate
description: The Stepgate manual. Read it to write or explain pipelines, config, executors, environments and commands.
---

# The Stepgate manual

These pages are in /skills/stepgate/. Read the one that fits, or search them all with grep.

${pages.map(([name, text]) => `- ${name}: ${/^# (.*)/m.exec(text)?.[1] ?? name}`).join("\n")}
`;

const manual = Object.fromEntries([...pages, ["SKILL.md", skill]]);
writeFileSync(new URL("../dist/manual.json", import.meta.url), JSON.stringify(manual));
