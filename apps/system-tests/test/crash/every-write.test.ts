import { createEngine } from "@stepgate/engine";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "../backends.js";
import { dyingJournal, strideOn } from "./dying-journal.js";
import {
  decision,
  engineOptions,
  expectNoRepeats,
  expectStoryEnded,
  readFinished,
  STORIES,
  startWorld,
} from "./scenario.js";

/** Answers each approval once the run has come to rest, and resumes the run if it is interrupted. */
async function seeThrough(engine, id, story) {
  const answer = (wait) => engine.signal(wait.token, decision(story, wait));
  for (;;) {
    const { status } = await engine.waitForRun(id, { until: "waiting" });
    if (status === "interrupted") await engine.resume(id);
    else if (status === "waiting") await Promise.all((await engine.listWaits({ run_id: id })).map(answer));
    else return;
  }
}

describe.each(BACKENDS)(
  "on $name, with the engine stopped at each journal write in turn",
  ({ name: backendName, createDatabase }) => {
    const stride = strideOn(backendName, 7);
    const cases = [...Object.keys(STORIES).map((name) => [name, true]), ["rejected", false]];

    test.each(cases)("a run that is %s recovers (durable: %s)", { timeout: 400_000 }, async (name, durable) => {
      const story = STORIES[name];
      const [world, database] = [await startWorld(), await createDatabase()];
      const options = engineOptions(world.url, database.url, durable);
      // The stories begin alike, so each samples other points.
      let writes = cases.findIndex((other) => other[0] === name && other[1] === durable) % stride;
      for (; ; writes += stride) {
        const where = `after ${writes} writes`;
        const backend = await database.open();
        const { journal, died } = dyingJournal(backend.journal, writes);
        let doomed;
        let id;
        const living = (async () => {
          doomed = await createEngine({ ...options, backend: { ...backend, journal, pollMs: 10 } });
          ({ id } = await doomed.start("main"));
          await seeThrough(doomed, id, story);
          await doomed.close();
        })();
        if (await Promise.race([living.then(() => true), died.then(() => false)])) {
          const survivor = await createEngine(options);
          await expectStoryEnded(survivor, world, id, story, where);
          await survivor.close();
          break;
        }

        const finished = await readFinished(backend.journal, world);
        await backend.dispatcher.close();
        await backend.journal.close();
        // Whatever the dead engine still has in flight is stopped; its journal no longer answers, so this never resolves.
        void doomed?.close({ graceSeconds: 0 });
        const engine = await createEngine({ ...options, backend: { ...(await database.open()), pollMs: 10 } });
        if (id) {
          await seeThrough(engine, id, story);
          await expectStoryEnded(engine, world, id, story, where);
        }
        await engine.close();
        expectNoRepeats(finished, world, where);
      }
      console.info(`${name}, durable ${durable}: ${Math.floor(writes / stride)} crash points`);
      expect(writes).toBeGreaterThan(25);
    });
  },
);
