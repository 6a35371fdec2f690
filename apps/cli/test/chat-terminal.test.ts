import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KEY } from "@stepgate/test-support/fakes/model-server";
import { expect, it } from "vitest";
import { PasteSplitter } from "../src/agents/paste-splitter.js";
import { CAREFUL, chatProject, chatServer, env } from "./chat-project.js";
import { PATIENCE } from "./harness.js";
import { inTmux, TMUX } from "./tmux.js";

const TRACE = "Error: boom\n\tat main (app.js:1)\n/exit\n";
const PATCH = "*** Begin Patch\n*** Add File: note.txt\n+first line\n*** End Patch";
const [PROMPT, QUESTION] = [/\n>$/, /Allow it\? \[y\/N\]$/];

const PLACES = {
  async locally(script) {
    const { cwd, seen } = await chatProject(script, CAREFUL);
    return { seen, directory: cwd, open: (...args) => inTmux(["chat", ...args], cwd, env) };
  },
  async "with --url"(script) {
    const { seen, server, client, mapped } = await chatServer(script, CAREFUL);
    const open = (...args) => inTmux(["chat", "--url", server.url, ...args], client.cwd, client.env);
    return { seen, directory: mapped, open };
  },
};

it.skipIf(!TMUX).each(Object.keys(PLACES))(
  "under tmux it streams, takes a paste, asks and resumes %s",
  async (place) => {
    let release = () => {};
    const typedAhead = new Promise((resolve) => {
      release = resolve;
    });
    const answers = [
      { text: "The first words of a long reply", fault: "hang" },
      // The model server sends a text in two halves, which cuts the key.
      { text: `Key: ${KEY}\x1b[2J.` },
      { calls: [["bash", { command: "touch refused" }]] },
      { calls: [["apply_patch", { patch: PATCH }]] },
      { text: "Written." },
      { text: "I remember." },
    ];
    const { seen, directory, open } = await PLACES[place](async () => {
      if (seen.length === 3) await typedAhead;
      return answers[seen.length - 1];
    });
    const chat = open("--agent", "careful", "Begin.");
    await chat.shows("The first words");
    expect(seen[0].closed).toBe(false);
    chat.press("C-c");
    await chat.shows(/The turn was stopped.\n>$/);
    await expect.poll(() => seen[0].closed, PATIENCE).toBe(true);

    chat.paste(TRACE);
    chat.type("Why?");
    await chat.shows(/> \[paste 1: 3 lines\]Why\?$/);
    expect(seen).toHaveLength(1);
    chat.press("Enter");
    await chat.shows(/\nKey: \*\*\*\\u001b\[2J\.\n\d+ tokens in and \d+ out so far; \d+ in the last request.\n>$/);
    expect(seen[1].userTexts.at(-1)).toContain(`${TRACE}Why?`);

    chat.type("Fix it.\r");
    await expect.poll(() => seen.length, PATIENCE).toBe(3);
    chat.type("y\r");
    release();
    await chat.shows(QUESTION);
    expect(chat.screen()).toMatch(/│ .*touch refused/);
    chat.paste("y\n");
    // Keys that come in the same read as a paste are dropped with it.
    await expect
      .poll(() => chat.type("\x15no, write a note") + chat.screen(), PATIENCE)
      .toMatch(/N\] no, write a note$/);
    chat.press("Enter");
    await chat.shows(/│ \+first line[^>]*Allow it\? \[y\/N\]$/);
    chat.type("y\r");
    await chat.shows(/Written\.\n.*\n>$/);
    expect(seen[3].results.at(-1)).toContain("write a note");
    expect(existsSync(join(directory, "refused"))).toBe(false);
    expect(readFileSync(join(directory, "note.txt"), "utf8")).toBe("first line\n");
    chat.press("C-d");
    await chat.shows(/exit 0.* icanon/s);

    const again = open("--continue");
    await again.shows(PROMPT);
    expect(again.screen()).toMatch(/agent careful.*> Fix it\.\nWritten\./s);
    again.type("Do you remember?\r");
    await again.shows("I remember.");
    expect(seen[5].userTexts.join()).toMatch(/Begin.*boom.*Fix it.*Do you remember/s);
    expect(seen[5].results).toHaveLength(2);
  },
);

it("finds a paste wherever the reads cut it", () => {
  const keys = "a\x1b[D\x1b[200~one\r\x1b[2two\x1b[201~b";
  for (let cut = 0; cut <= keys.length; cut++) {
    const splitter = new PasteSplitter();
    const parts = [keys.slice(0, cut), keys.slice(cut)].flatMap((chunk) => splitter.split(chunk));
    expect(parts.map(({ text, isPaste }) => (isPaste ? `<${text}>` : text)).join("")).toBe("a\x1b[D<one\r\x1b[2two>b");
  }
});
